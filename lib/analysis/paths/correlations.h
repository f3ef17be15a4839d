/* SPDX-License-Identifier: MIT */
/* Finds conditional branches whose outcome follows from that of an earlier one. */
#ifndef ANALYSIS_PATHS_CORRELATIONS_H
#define ANALYSIS_PATHS_CORRELATIONS_H

#include "analysis/ranking.h"
#include "program/blocks/branch_roles.h"
#include "query/query.h"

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
