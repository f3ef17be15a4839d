/* SPDX-License-Identifier: MIT */
/* How long it takes from a function's call to its return, or from one address to another. */
#ifndef ANALYSIS_LATENCY_LATENCY_H
#define ANALYSIS_LATENCY_LATENCY_H

#include "analysis/flow/flow_walk.h"
#include "analysis/latency/range_clock.h"
#include "analysis/ranking.h"

struct latency_row {
	uint32_t event_kind;
	struct location from, to; /* `to` is unused for a function */
	struct tally starts;      /* the calls, or the times that `from` was passed */
};

/* Set `top`, make `clock`, and zero the rest. */
struct latency_report {
	size_t top; /* 0 for all */
	struct range_clock clock;

	ARRAY(struct latency_row) rows;
	ranking_list rankings;
	struct episodes episodes; /* by row */
	bool is_rounded; /* an address is at no taken branch, so a whole range around it counts */
};

/* These read the stacks again. */

/* For the functions that are called most. `function` is a pattern for symbolizer_is_named(), or
 * NULL. */
int latency_of_calls(struct latency_report *report, struct pebt_query *query, const char *function,
		     struct pebt_error *err);

/* Each is a "0x" address, or a function's name with an optional "+0x" offset. */
int latency_between(struct latency_report *report, struct pebt_query *query, const char *from,
		    const char *to, struct pebt_error *err);

/* For those two. False when memory runs out. */
bool latency_report_rank(struct latency_report *report, const struct pebt_query *query);

void latency_report_free(struct latency_report *report);

#endif
