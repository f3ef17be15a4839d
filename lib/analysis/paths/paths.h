/* SPDX-License-Identifier: MIT */
/*
 * The ways that the code takes through functions and loops. As with Ball and Larus, a path starts
 * at a function's entry or a loop's header, and ends at the next header or where the function is
 * left.
 */
#ifndef ANALYSIS_PATHS_PATHS_H
#define ANALYSIS_PATHS_PATHS_H

#include "analysis/flow/flow_walk.h"
#include "analysis/ranking.h"
#include "program/blocks/branch_roles.h"
#include "program/loops/loops.h"
#include "query/query.h"

/*
 * With a limit on the rows and no function named, paths are sought from this many starts for each
 * row.
 */
enum {
	STARTS_PER_ROW = 5
};

/* Blocks are given by their numbers among the executed ones. */
struct path {
	uint32_t start, last;
	uint32_t next; /* the header that it leads to; KEY_NONE if it leaves the function */
	uint32_t step; /* its last jump */
	uint64_t count;
	double start_share, covered; /* of all the ways from its start: this one, and those that fit
					in a stack */
	uint64_t instructions, instructions_run;
};

/* Numbers the paths that were met. Zeroed, it has none. */
struct path_tree {
	struct key_table steps, ends;
	ARRAY(uint16_t) step_depths;
};

/* Set all above `paths`, and zero the rest. */
struct path_report {
	const struct loops *loops;
	const char *function; /* a pattern for symbolizer_is_named(); NULL for all */
	size_t top;           /* 0 for all */

	ARRAY(struct path) paths;
	ranking_list rankings; /* each total's weight is the instructions of all code */
	bool omits_starts;

	ARRAY(bool) is_watched; /* by block */
	struct path_tree tree, lanes[MOST_LANES];
	struct flow_walk walk;
};

/* Reads the stacks again. */
int path_report_make(struct path_report *report, struct pebt_query *query, struct pebt_error *err);

typedef ARRAY(struct block_range) block_range_list;

/*
 * Gives a path as runs of executed blocks, with a jump between each two. False when memory runs
 * out.
 */
bool path_runs(const struct path_report *report, const struct path *path, block_range_list *runs);

void path_report_free(struct path_report *report);

/* Finds conditional branches whose outcome follows from that of an earlier one. */

/* How many conditional branches back it looks, and how many of the hottest it examines. */
enum {
	CORRELATION_REACH = 16,
	MOST_EXAMINED = 200
};

/* Both branches are given by the executed blocks that end in them. They may be one. */
struct correlation {
	uint32_t later, earlier;
	uint64_t seen[2][2]; /* by whether the earlier was taken, and then the later */
};

/* Set all above `rows`, and zero the rest. */
struct correlation_report {
	const struct branch_roles *roles;
	const char *function; /* of the later branches: a pattern for symbolizer_is_named(); NULL
				 for all */
	size_t top;           /* 0 for all */

	ARRAY(struct correlation) rows; /* the best for each later branch that has one */
	ranking_list
		rankings; /* by that branch's weight; each total is of all conditional branches */
};

/* Reads the stacks again. */
int correlation_report_make(struct correlation_report *report, struct pebt_query *query,
			    struct pebt_error *err);

static inline uint64_t correlation_count(const struct correlation *row)
{
	return row->seen[0][0] + row->seen[0][1] + row->seen[1][0] + row->seen[1][1];
}

/* How often the best guess from the earlier outcome is wrong. */
static inline uint64_t correlation_misses(const struct correlation *row)
{
	return min_u64(row->seen[0][0], row->seen[0][1]) +
	       min_u64(row->seen[1][0], row->seen[1][1]);
}

void correlation_report_free(struct correlation_report *report);

#endif
