/* SPDX-License-Identifier: MIT */
/* Ranks the calls of a call graph. */
#ifndef ANALYSIS_CALLS_H
#define ANALYSIS_CALLS_H

#include "analysis/ranking.h"
#include "program/calls/call_graph.h"

enum call_side {
	CALLS_TO = 1,
	CALLS_FROM = 2
};

struct call_report {
	const struct call_graph *graph;
	const char *function; /* a pattern for function_is_named() */
	unsigned sides;       /* of that function */
	size_t top;           /* 0 for all */
};

/* Each ranking's total is that of its event. False when memory runs out. */
bool call_report_rank(const struct call_report *report, const struct identities *identities,
		      ranking_list *rankings);

#endif
