/* SPDX-License-Identifier: MIT */
/* Splits tallies of samples by time, in bins that widen as the trace goes on. */
#ifndef ANALYSIS_TIME_SLICES_H
#define ANALYSIS_TIME_SLICES_H

#include "program/stacks/sampled_stacks.h"

enum {
	MOST_TIME_BINS = 960
};

/* A part of what one of the caller's items has in one bin. */
struct time_slice {
	uint32_t item, bin;
	struct sample_tally tally;
};

/* Zeroed, it is empty. Times count from each recording's origin, as those of --time do. */
struct time_slices {
	const struct pebt_query *query;
	uint64_t bin_width; /* ns */
	size_t bins;        /* how many are in use */
	ARRAY(struct time_slice) all;
	uint64_t losses[MOST_TIME_BINS]; /* records and samples lost, and throttles */

	uint64_t samples;
	u32_array latest; /* by item: the number of its last slice plus 1, or 0 */
};

/* Adds it to the query, for the losses. It must not move afterwards. */
int time_slices_join(struct time_slices *slices, struct pebt_query *query, struct pebt_error *err);

/* It ignores true counts, and a sample with no time. False when memory runs out. */
bool time_slices_add(struct time_slices *slices, const struct pebt_sample *sample, uint32_t item,
		     struct sample_tally tally);

/* Call after the query has run. */
void time_slices_finish(struct time_slices *slices);

void time_slices_free(struct time_slices *slices);

#endif
