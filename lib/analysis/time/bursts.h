/* SPDX-License-Identifier: MIT */
/* Finds where the samples of a thread are mostly in functions that come far more often than usual.
 */
#ifndef ANALYSIS_TIME_BURSTS_H
#define ANALYSIS_TIME_BURSTS_H

#include "analysis/time/weights.h"

enum {
	SHORTEST_ODD_INTERVAL_NS = 20 * NS_PER_MS,
	KEPT_SIGHTINGS = 12,
};

/* The latest stints that a function was in. */
struct sightings {
	const struct active_thread *thread;
	size_t count;
	uint32_t stints[KEPT_SIGHTINGS];
};

struct burst {
	const struct active_thread *thread;
	struct index_range stints; /* the first and the last are samples */
};

/* Set `activity`, and zero the rest. */
struct burst_search {
	const struct activity *activity;

	ARRAY(struct burst) found;

	struct weights usual, in_stack;
	ARRAY(struct sightings) sightings; /* by function */
	u64_array clocks;                  /* by stint: the thread's own time at its end */
	ARRAY(uint8_t) oddities; /* by stint: 0 for a usual one, or else what it counts for */
};

/* Replaces what it has found. False when memory runs out. */
bool bursts_find(struct burst_search *search, const struct peers *peers);

void burst_search_free(struct burst_search *search);

#endif
