/* SPDX-License-Identifier: MIT */
/* The rows of `pebt hot`, from grouped stacks. */
#ifndef ANALYSIS_SAMPLES_HOT_ROWS_H
#define ANALYSIS_SAMPLES_HOT_ROWS_H

#include "program/stacks/sampled_stacks.h"

struct hot_row {
	uint32_t group; /* of sampled IPs */
	struct sample_tally tally;
	uint64_t inexact; /* samples whose IP may have skidded past the instruction */

	/* Only among rows with children. */
	uint64_t total_events;   /* its own, and those of all that it calls or inlines */
	const char *inlined;     /* if it stands for a function that was inlined into the group's */
	struct source_line line; /* if it stands for a line */

	/* Only among the others: the user's line that led to most of its events, and how many. */
	bool wants_own_line;
	struct source_line own_line;
	uint64_t own_events;
};

typedef ARRAY(struct hot_row) hot_row_list;

/* These give false when memory runs out. */

/* A row for each group, under the same number. `of_chains` chooses chained_leaf(). */
bool hot_rows_make(hot_row_list *rows, const struct sampled_stacks *stacks, bool of_chains);

/* Finds the own lines of those of such rows that want one. */
bool hot_rows_find_own_lines(hot_row_list *rows, struct sampled_stacks *stacks);

/*
 * A row for each object, or each function whether real or inlined, or each line, that any stack
 * has. For lines, the stacks must be grouped by function.
 */
bool hot_rows_make_with_children(hot_row_list *rows, struct sampled_stacks *stacks,
				 enum code_grouping grouping);

#endif
