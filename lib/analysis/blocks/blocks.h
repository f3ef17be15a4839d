/* SPDX-License-Identifier: MIT */
/* The table of basic blocks or of ranges: ranked, with where each went and how long it took. */
#ifndef ANALYSIS_BLOCKS_BLOCKS_H
#define ANALYSIS_BLOCKS_BLOCKS_H

#include "analysis/ranking.h"
#include "program/blocks/block_counts.h"

enum block_grouping {
	BY_BLOCK,
	BY_RANGE,
};

enum block_order {
	BLOCK_ORDER_WEIGHT,
	BLOCK_ORDER_COUNT,
	BLOCK_ORDER_INSTRUCTIONS,
	BLOCK_ORDER_MISPREDICTS,
	BLOCK_ORDER_MEAN_CYCLES,
	BLOCK_ORDER_TOTAL_CYCLES,
};

struct successor {
	struct symbolized where;
	bool is_taken; /* else the code falls through to it */
	uint64_t count, weight;
};

/* Zero it once. block_row_fill() may then fill it any number of times. */
struct block_row {
	const struct counted_blocks *counted;
	const struct block *last;
	struct symbolized start;
	struct span span;
	uint64_t instructions; /* 0 if they are not known */
	bool has_executions;
	uint64_t executions;
	struct tally taken;
	ARRAY(struct successor) successors; /* the likeliest first */
	struct spread cycles;               /* from the executions in which it was a whole range */

	block_edge_list edges;
	sort_list scratch;
};

/* Set all above `ranges`, and zero the rest. */
struct block_report {
	enum block_grouping grouping;
	enum block_order order;
	size_t top; /* 0 for all */
	const struct block_counts *counts;

	counted_blocks_list ranges;
	const counted_blocks_list *rows;
	ranking_list rankings;
};

/* These give false when memory runs out. */
bool block_report_make(struct block_report *report);
bool block_row_fill(struct block_row *row, const struct block_counts *counts,
		    const struct counted_blocks *counted);

/* Whether it ends in a branch that may go either way. */
static inline bool block_row_is_conditional(const struct block_row *row)
{
	return row->last->type == BRANCH_CONDITIONAL ||
	       (!row->last->instructions && row->last->may_branch && !row->last->type);
}

/* Its instructions. There are none if its code is not at hand. */
static inline struct code_walk block_row_walk(const struct block_row *row)
{
	return dso_walk(row->instructions ? row->start.dso : NULL, row->span);
}

void block_row_free(struct block_row *row);
void block_report_free(struct block_report *report);

#endif
