/* SPDX-License-Identifier: MIT */
/* What the samples of each kind of event have: memory accesses, and their latencies. */
#ifndef ANALYSIS_SAMPLES_EVENT_SURVEY_H
#define ANALYSIS_SAMPLES_EVENT_SURVEY_H

#include "query/query.h"

enum {
	POWER_BINS = 17 /* bin n holds 2^n up to twice that, and the last has the rest */
};

struct surveyed_event {
	bool has_samples; /* an event that is only read with its group has none */
	bool has_accesses, has_latencies;
	uint64_t latencies[POWER_BINS];
};

/* Zeroed, it is empty. */
struct event_survey {
	ARRAY(struct surveyed_event) events; /* by kind */
	bool has_accesses;
};

/* Adds it to the query as an analysis. It must not move afterwards. */
int event_survey_join(struct event_survey *survey, struct pebt_query *query,
		      struct pebt_error *err);

void event_survey_free(struct event_survey *survey);

/* The index in `latencies` for a value, which must be above 0. */
static inline size_t power_bin(uint64_t value)
{
	return min_u64(bit_length(value), POWER_BINS) - 1;
}

#endif
