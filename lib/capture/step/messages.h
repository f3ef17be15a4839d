/* SPDX-License-Identifier: MIT */
/* What the tracer process tells the recorder. Both are one program, so structs go as they are. */
#ifndef CAPTURE_STEP_MESSAGES_H
#define CAPTURE_STEP_MESSAGES_H

#include "import/ingest.h"

struct stepped_sample {
	uint64_t time, ip, period;
	int32_t pid, tid;
	uint64_t branch_count;
};

void message_put_sideband(struct buffer *out, const struct sideband_draft *draft);

/* The branches are oldest first. */
void message_put_sample(struct buffer *out, const struct stepped_sample *sample,
			const struct pebt_branch *branches);

/* The first message says whether the tracer could attach, and the last how it ended. */
void message_put_outcome(struct buffer *out, const struct pebt_error *outcome);

/* Set the first three, and zero the rest. */
struct inbox {
	struct ingest *ingest;
	struct sample_draft *draft;
	bool is_exact; /* so each branch is a sample */
	struct buffer bytes;
	unsigned outcomes; /* that have come */
};

/* Ingests the whole messages among its bytes, up to and including the next outcome. */
int inbox_ingest(struct inbox *inbox, struct pebt_error *err);

#endif
