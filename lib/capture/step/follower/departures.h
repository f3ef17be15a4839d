/* SPDX-License-Identifier: MIT */
/*
 * A tally's edges and stops in terms of fragments, sorted by address. The result does not depend on
 * the order of translation, or on which routes were made.
 */
#ifndef CAPTURE_STEP_FOLLOWER_DEPARTURES_H
#define CAPTURE_STEP_FOLLOWER_DEPARTURES_H

#include "capture/step/follower/tally.h"

/* `count` runs of a fragment ended after its first `instructions`; at `point`, unless that is 0. */
struct departure {
	int64_t count;
	uint32_t fragment, point, target;
	uint8_t instructions;
	uint8_t prediction; /* the flags of that branch */
	bool is_taken;      /* so it is no system call, and no mere end of the fragment */
};

/* Zeroed, it is empty. */
struct departures {
	ARRAY(struct departure) list;
	/* By fragment: a number from 1, equal for those that begin at one address. */
	u32_array places;
	uint32_t place_count;
};

/* It needs the records' lock. False when memory runs out. */
bool departures_gather(struct departures *departures, const struct code_records *records,
		       const struct tally *tally, bool has_predictions);
void departures_free(struct departures *departures);

#endif
