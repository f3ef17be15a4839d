/* SPDX-License-Identifier: MIT */
/* Turns the running totals that a group's samples carry into what each sample adds to them. */
#ifndef ANALYSIS_SAMPLES_READINGS_H
#define ANALYSIS_SAMPLES_READINGS_H

#include <pebt/recording.h>
#include <pebt/sample.h>

#include "base/key_table.h"

/* Zeroed, it has seen none. */
struct readings {
	bool never_scales;
	struct key_table counters;
	u64_array totals; /* by counter */
	u64_array rises;  /* of the last sample's counters */
	uint64_t scaled;  /* samples */
};

/*
 * Sets `rises`. Where the sampled event rose by well over its period, samples were lost or left
 * out, and only this one's part of each rise is given. False when memory runs out.
 */
bool readings_take(struct readings *readings, const struct pebt_recording *recording,
		   const struct pebt_sample *sample);

void readings_free(struct readings *readings);

#endif
