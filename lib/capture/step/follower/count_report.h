/* SPDX-License-Identifier: MIT */
/* Turns the counts of edges into those of instructions and ranges, which a trace stores. */
#ifndef CAPTURE_STEP_FOLLOWER_COUNT_REPORT_H
#define CAPTURE_STEP_FOLLOWER_COUNT_REPORT_H

#include "capture/step/channel/outbox.h"
#include "capture/step/follower/edges.h"
#include "capture/step/follower/sums.h"

/* What one thread has done in one region. */
struct tally {
	uint32_t region;
	uint64_t entries;
	struct edges edges;
	struct sums stops; /* by fragment and instructions: runs that a signal or a fault ended */
};

/* It needs the records' lock. False when memory runs out. */
bool count_report(const struct code_records *records, const struct tally *tally,
		  struct outbox *outbox, struct message message);

#endif
