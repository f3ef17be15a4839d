/* SPDX-License-Identifier: MIT */
/* Turns the supervisor's messages into the records of a trace. */
#ifndef STEP_INBOX_H
#define STEP_INBOX_H

#include "capture/step/runtime/protocol.h"
#include "import/ingest.h"

/* Set the first three, and zero the rest. */
struct inbox {
	struct ingest *ingest;
	struct sample_draft *draft;
	bool keeps_stacks;

	struct buffer bytes;
	ARRAY(struct pebt_mapping) mappings; /* by the supervisor's numbers */
	unsigned outcomes;                   /* that have come */
	uint64_t losses[LOSS_COUNT];
	bool has_samples;
};

/* Gives 1 if an outcome has come and is good, or 0 if none has. Nothing is taken out. */
int inbox_find_outcome(const struct inbox *inbox, struct pebt_error *err);

/* Takes out the messages that have come whole. */
int inbox_ingest(struct inbox *inbox, struct pebt_error *err);

void inbox_free(struct inbox *inbox);

#endif
