/* SPDX-License-Identifier: MIT */
/* Who calls whom, and from which line: from call stacks, or else from counted branches. */
#ifndef ANALYSIS_CALLS_CALLS_H
#define ANALYSIS_CALLS_CALLS_H

#include "analysis/ranking.h"
#include "base/numbering.h"
#include "program/stacks/sampled_stacks.h"

struct called_function {
	struct location start; /* as symbolizer_function_of() gives it */
	const char
		*inlined; /* if it was inlined, in which case only the object of `start` counts */
	bool is_wanted;
};

struct call {
	uint32_t event_kind;
	uint32_t caller, callee; /* among the functions */
	struct source_line line;
	struct tally tally; /* of the samples that were within it, or of its branch entries */
	size_t last_stack;
};

enum call_side {
	CALLS_TO = 1,
	CALLS_FROM = 2
};

/* Set `query` and `wanted`, and zero the rest. */
struct call_graph {
	struct pebt_query *query;
	const char *wanted; /* a pattern for function_matches(); NULL for all */

	ARRAY(struct called_function) functions;
	ARRAY(struct call) calls;
	ARRAY(struct tally) totals; /* by kind of event: of all samples, or of all calls */
	bool has_wanted;
	struct numbering function_numbers, line_numbers;
	struct key_table call_numbers;
};

/* Whether it is a call, or a jump to the start of another function. */
bool branch_is_call(const struct symbolized *from, const struct symbolized *to,
		    const struct tally *tally);

/* These give false when memory runs out. */

/* A call counts once for each sample, however often it recurs in the stack. */
bool call_graph_add_stacks(struct call_graph *graph, struct sampled_stacks *stacks);

/* The query must have counted its branches. A jump to another function's start is a tail call. */
bool call_graph_add_branches(struct call_graph *graph);

/* Ranks the calls on those sides of the wanted functions. Each ranking's total is that of its
 * event. */
bool call_graph_rank(const struct call_graph *graph, unsigned sides, size_t top,
		     ranking_list *rankings);

void call_graph_free(struct call_graph *graph);

#endif
