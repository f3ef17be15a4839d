/* SPDX-License-Identifier: MIT */
/* How the samples of each kind of event spread over time, and over their latencies. */
#ifndef ANALYSIS_SAMPLES_TIMELINE_H
#define ANALYSIS_SAMPLES_TIMELINE_H

#include "query/query.h"

enum {
	TIME_BINS = 120,
	POWER_BINS = 17, /* bin n holds 2^n up to twice that, and the last has the rest */
};

struct event_timeline {
	uint64_t samples[TIME_BINS];
	uint64_t latencies[POWER_BINS];
	uint64_t timed, with_latency; /* numbers of samples */
	bool has_samples;             /* an event that is only read with its group has none */
};

/* Zeroed, it is empty. Times count from each recording's origin. */
struct timeline {
	const struct identities *identities;
	uint64_t bin_width;                  /* ns; it doubles whenever a time does not fit */
	size_t bins;                         /* how many bins are in use */
	ARRAY(struct event_timeline) events; /* by kind */
	uint64_t losses[TIME_BINS];          /* records and samples lost, and throttles */
	/* The number of samples that describe a memory access. */
	uint64_t accesses;
};

/* Adds the timeline to the query as an analysis. The timeline must not move afterwards. */
int timeline_join(struct timeline *timeline, struct pebt_query *query, struct pebt_error *err);

void timeline_free(struct timeline *timeline);

/* The index in `latencies` for a value, which must be above 0. */
static inline size_t power_bin(uint64_t value)
{
	return min_u64(bit_length(value), POWER_BINS) - 1;
}

#endif
