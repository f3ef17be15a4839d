/* SPDX-License-Identifier: MIT */
/* What two sets of traces are compared by. */
#ifndef COMPARE_METRICS_H
#define COMPARE_METRICS_H

#include <stdbool.h>

enum side {
	BASE,
	NEW,
	SIDE_COUNT
};

/* For every metric, a greater value is worse. */
enum metric {
	METRIC_EVENTS,
	METRIC_SHARE,
	METRIC_INSTRUCTIONS,
	METRIC_TAKEN_BRANCHES,

	/* These are costs: an exact trace has an event of each name beside its instructions. */
	METRIC_MODELLED_CYCLES,
	METRIC_MODELLED_L1_MISSES,
	METRIC_MODELLED_LLC_MISSES,
	METRIC_MODELLED_MISPREDICTS,
	METRIC_SYSTEM_CALLS,
	METRIC_SYSTEM_CALL_BYTES,

	/* These are means. */
	METRIC_MISPREDICT_RATE,
	METRIC_CYCLES,
	METRIC_LATENCY,
	METRIC_COUNT
};

#define FIRST_COST METRIC_MODELLED_CYCLES
#define COST_COUNT (METRIC_MISPREDICT_RATE - FIRST_COST)

enum verdict {
	VERDICT_UNCLEAR,
	VERDICT_REGRESSED,
	VERDICT_IMPROVED,
};

static inline bool metric_is_mean(enum metric metric)
{
	return metric >= METRIC_MISPREDICT_RATE;
}

static inline bool metric_is_cost(enum metric metric)
{
	return metric >= FIRST_COST && !metric_is_mean(metric);
}

/* Whether it grows with the work that a run has done. */
static inline bool metric_is_total(enum metric metric)
{
	return !metric_is_mean(metric) && metric != METRIC_SHARE;
}

#define METRIC_NAMES                                                                               \
	[METRIC_EVENTS] = "events", [METRIC_SHARE] = "share",                                      \
	[METRIC_INSTRUCTIONS] = "instructions", [METRIC_TAKEN_BRANCHES] = "taken-branches",        \
	[METRIC_MODELLED_CYCLES] = "modelled-cycles",                                              \
	[METRIC_MODELLED_L1_MISSES] = "modelled-l1-misses",                                        \
	[METRIC_MODELLED_LLC_MISSES] = "modelled-llc-misses",                                      \
	[METRIC_MODELLED_MISPREDICTS] = "modelled-mispredicts",                                    \
	[METRIC_SYSTEM_CALLS] = "system-calls", [METRIC_SYSTEM_CALL_BYTES] = "system-call-bytes",  \
	[METRIC_MISPREDICT_RATE] = "mispredict-rate", [METRIC_CYCLES] = "cycles",                  \
	[METRIC_LATENCY] = "latency"

static inline const char *metric_name(enum metric metric)
{
	static const char *const names[METRIC_COUNT] = { METRIC_NAMES };

	return names[metric];
}

/* 1 for a rise, and -1 for a fall. */
static inline double direction_of(enum verdict verdict)
{
	return verdict == VERDICT_REGRESSED ? 1 : -1;
}

#endif
