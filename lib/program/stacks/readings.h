/* SPDX-License-Identifier: MIT */
/*
 * Samples of an event group carry running counter totals. This works out each sample's
 * increments.
 */
#ifndef PROGRAM_STACKS_READINGS_H
#define PROGRAM_STACKS_READINGS_H

#include <pebt/recording.h>
#include <pebt/sample.h>

#include "base/key_table.h"

/* Zero it before the first sample. */
struct readings {
	bool never_scales;
	struct key_table counters;
	u64_array totals; /* by counter */
	u64_array rises;  /* the increments of the last sample's counters */
	uint64_t scaled;  /* the number of samples whose increments were scaled down */
};

/*
 * Sets `rises`. If the sampled event rose by well over its period, samples were lost or left out,
 * and each rise is scaled down to this sample's share. False when memory runs out.
 */
bool readings_take(struct readings *readings, const struct pebt_recording *recording,
		   const struct pebt_sample *sample);

void readings_free(struct readings *readings);

#endif
