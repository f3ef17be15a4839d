/* SPDX-License-Identifier: MIT */
/* How the samples of each kind of event spread over time, and over their latencies. */
#ifndef ANALYSIS_TIMELINE_H
#define ANALYSIS_TIMELINE_H

#include "analysis/identity.h"
#include "import/inputs.h"

enum {
	TIME_BINS = 120,
	POWER_BINS = 17, /* bin n holds 2^n up to twice that, and the last has the rest */
};

struct event_timeline {
	uint64_t samples[TIME_BINS];
	uint64_t latencies[POWER_BINS];
	uint64_t timed, with_latency; /* samples */
};

/* Zeroed, it is empty. Times count from each recording's origin. */
struct timeline {
	struct identities identities;
	uint64_t bin_width;                  /* ns; it doubles whenever a time does not fit */
	size_t bins;                         /* that are in use */
	ARRAY(struct event_timeline) events; /* by kind */
	uint64_t losses[TIME_BINS];          /* records and samples lost, and throttles */
	uint64_t samples, entries, accesses;
};

/* Reads all of `inputs`, which must outlive the timeline. */
int timeline_read(struct timeline *timeline, struct inputs *inputs, struct pebt_error *err);

void timeline_free(struct timeline *timeline);

/* For a value above 0. */
static inline size_t power_bin(uint64_t value)
{
	return min_u64(bit_length(value), POWER_BINS) - 1;
}

#endif
