/* SPDX-License-Identifier: MIT */
/* The table of loops: ranked, with how the trips of each are distributed. */
#ifndef ANALYSIS_LOOPS_LOOP_REPORT_H
#define ANALYSIS_LOOPS_LOOP_REPORT_H

#include "analysis/flow/flow_walk.h"
#include "analysis/ranking.h"
#include "program/loops/loops.h"

/* Set all above `rankings`, and zero the rest. */
struct loop_report {
	const struct loops *loops;
	const char *function; /* a pattern for symbolizer_is_named(); NULL for all */
	size_t top;           /* 0 for all */

	ranking_list rankings; /* each total's weight is the instructions of all code, and its count
				  their ranges */
	ARRAY(bool) is_measured; /* by loop: it is ranked, and has trips */
	struct flow_walk walk; /* its episodes are runs of those loops, by loop, with their trips */
};

/* False when memory runs out. */
bool loop_report_rank(struct loop_report *report);

/* After that, reads the stacks again to fill `walk.episodes`. */
int loop_report_find_trips(struct loop_report *report, struct pebt_query *query,
			   struct pebt_error *err);

void loop_report_free(struct loop_report *report);

#endif
