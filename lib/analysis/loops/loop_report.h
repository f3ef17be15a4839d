/* SPDX-License-Identifier: MIT */
/* The table of loops: ranked, with how the trips of each are distributed. */
#ifndef ANALYSIS_LOOPS_LOOP_REPORT_H
#define ANALYSIS_LOOPS_LOOP_REPORT_H

#include "analysis/flow/flow_walk.h"
#include "analysis/ranking.h"
#include "program/loops/loops.h"
#include "program/stacks/sampled_stacks.h"

/* In the unit of instructions_run(). */
struct called_work {
	double all;
	double in_loops; /* about how much of that was in the callees' own loops */
};

enum loop_order {
	LOOP_ORDER_SHARE,
	LOOP_ORDER_OWN_SHARE,
	LOOP_ORDER_ENTRIES,
	LOOP_ORDER_TRIPS,
	LOOP_ORDER_CYCLES,
	LOOP_ORDER_MISPREDICT_RATE,
};

/* Set all above `rankings`, and zero the rest. */
struct loop_report {
	const struct loops *loops;
	const struct sampled_stacks *stacks; /* grouped; NULL to rank loops by their own code */
	bool omits_drivers;   /* loops whose work is mostly that of loops that they call */
	const char *function; /* a pattern for symbolizer_is_named(); NULL for all */
	size_t top;           /* 0 for all */
	enum loop_order order;

	ranking_list rankings; /* each total's weight is the instructions of all code, and its count
				  their ranges */
	ARRAY(struct called_work) called; /* by loop */
	ARRAY(bool) is_measured;          /* by loop: it is ranked, and has trips */
	struct flow_walk walk; /* its episodes are runs of those loops, by loop, with their trips */
};

/* False when memory runs out. */
bool loop_report_rank(struct loop_report *report);

/* Fills `called`, as the function above does first. */
bool loop_report_add_calls(struct loop_report *report);

/* The instructions of a loop, and of all that it is known to call. */
uint64_t loop_report_work(const struct loop_report *report, uint32_t loop);

/* After that, reads the stacks again to fill `walk.episodes`. */
int loop_report_find_trips(struct loop_report *report, struct pebt_query *query,
			   struct pebt_error *err);

void loop_report_free(struct loop_report *report);

#endif
