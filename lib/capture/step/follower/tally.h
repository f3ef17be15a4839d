/* SPDX-License-Identifier: MIT */
/* What one thread has done in one region. */
#ifndef CAPTURE_STEP_FOLLOWER_TALLY_H
#define CAPTURE_STEP_FOLLOWER_TALLY_H

#include "capture/step/costs/caches.h"
#include "capture/step/follower/edges.h"
#include "capture/step/follower/sums.h"

enum {
	FIRST_METERED_WORK = WORK_STRING_LINE,
	METERED_WORK_COUNT = WORK_NEW_PAGE + 1 - FIRST_METERED_WORK,
};

/* An instruction whose work differs from one run of it to the next. */
struct metered_instruction {
	struct stride stride;
	uint64_t counts[METERED_WORK_COUNT];
};

struct tally {
	uint32_t region;
	uint64_t entries;
	struct edges edges;
	struct sums stops; /* by fragment and instructions: runs that a signal or a fault ended */
	struct key_table
		metered_keys; /* each is a pair of a fragment and an instruction's number */
	ARRAY(struct metered_instruction) metered;
	struct sums mispredicts;  /* by the key of an edge whose own branch was mispredicted */
	struct sums targets;      /* by fragment: how many its indirect branch has had */
	struct sums system_calls; /* by number and kind of work */
};

static inline void tally_clear(struct tally *tally)
{
	edges_free(&tally->edges);
	sums_free(&tally->stops);
	key_table_free(&tally->metered_keys);
	array_free(&tally->metered);
	sums_free(&tally->mispredicts);
	sums_free(&tally->targets);
	sums_free(&tally->system_calls);
	*tally = (struct tally){ .region = tally->region };
}

#endif
