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

	/* These are means. */
	METRIC_MISPREDICT_RATE,
	METRIC_CYCLES,
	METRIC_LATENCY,
	METRIC_COUNT
};

static inline bool metric_is_mean(enum metric metric)
{
	return metric >= METRIC_MISPREDICT_RATE;
}

/* Whether it grows with the work that a run has done. */
static inline bool metric_is_total(enum metric metric)
{
	return !metric_is_mean(metric) && metric != METRIC_SHARE;
}

static inline const char *metric_name(enum metric metric)
{
	static const char *const names[METRIC_COUNT] = { "events",          "share",
							 "instructions",    "taken-branches",
							 "mispredict-rate", "cycles",
							 "latency" };

	return names[metric];
}

#endif
