/* SPDX-License-Identifier: MIT */
/* Turns the supervisor's messages into the records of a trace. */
#ifndef CAPTURE_STEP_INBOX_H
#define CAPTURE_STEP_INBOX_H

#include "base/string_table.h"
#include "capture/step/events.h"
#include "capture/step/runtime/protocol.h"
#include "capture/step/system_call_object.h"

struct known_region {
	enum {
		REGION_UNNAMED,
		REGION_NAMED,
		REGION_DROPPED,
		REGION_IN_RESERVE, /* it is of no benchmark */
	} state;
	uint32_t number;    /* in the trace */
	struct buffer held; /* its messages, while it is unnamed or in reserve */
};

/* Set the members up to `events`, and zero the rest. */
struct inbox {
	struct ingest *ingest;
	struct sample_draft *draft;
	bool keeps_stacks;
	bool counts_all_code; /* so each file that the supervisor tells of will be in the trace */
	struct step_events events;

	struct buffer bytes;
	ARRAY(struct pebt_mapping) mappings; /* by the supervisor's numbers */
	ARRAY(struct known_region) regions;  /* the same */
	struct string_table region_paths;    /* so that regions of one name are one in the trace */
	unsigned outcomes;                   /* how many MESSAGE_OUTCOMEs have arrived */
	uint64_t losses[LOSS_COUNT];
	uint64_t work[WORK_COUNT];
	struct system_call_object system_calls;
	bool has_samples;
};

/*
 * Returns 1 if a successful MESSAGE_OUTCOME has arrived, or 0 if none has. It consumes
 * no messages.
 */
int inbox_find_outcome(const struct inbox *inbox, struct pebt_error *err);

/* Consumes the complete messages, and ingests them. */
int inbox_ingest(struct inbox *inbox, struct pebt_error *err);

/* If no benchmark was found, ingests the work outside of them as the whole program's. */
int inbox_finish(struct inbox *inbox, struct pebt_error *err);

void inbox_free(struct inbox *inbox);

#endif
