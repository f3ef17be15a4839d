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

/* The cache lines or pages of code that ran, by the instructions that were run from each. */

struct code_unit {
	const struct counted_blocks *first; /* of the blocks that lie in it */
	uint64_t address;
	uint64_t bytes;      /* that ran */
	struct tally tally;  /* of the instructions that start in it */
	uint64_t cumulative; /* its weight, and that of all that rank before it */
};

/* Set `blocks` and `unit_size`, which is a power of two, and zero the rest. */
struct footprint {
	const struct block_counts *blocks;
	uint64_t unit_size;

	ARRAY(struct code_unit) units;
	ranking_list rankings; /* of all the units */
};

/* False when memory runs out. */
bool footprint_make(struct footprint *footprint);

/* The fewest units that hold so much of an event's instructions. */
size_t footprint_holding(const struct footprint *footprint, const struct ranking *ranking,
			 double share);

void footprint_free(struct footprint *footprint);

/* Whole functions, with the code that never ran, for disassembly and for control-flow graphs. */

/* One function under one kind of event. */
struct listing {
	struct symbolized start;
	uint32_t event_kind;
	counted_blocks_list blocks; /* by address; none if it has samples instead */
	sort_list ips;              /* by address; each value is a number among the counted IPs */
	struct tally total;         /* of those */
	uint64_t heaviest;          /* the greatest weight of any block or IP */
};

typedef ARRAY(struct listing) listing_list;

/*
 * Lists the functions that ran and have this name, mangled or not, with or without parameters; or
 * that hold this "0x" address. False when memory runs out.
 */
bool listings_find(const struct block_counts *counts, const char *name, listing_list *listings);

/* The same by the counted IPs, for inputs that have no ranges. */
bool listings_find_sampled(const struct block_counts *counts, const char *name,
			   listing_list *listings);

/* Lists the heaviest function under the first kind of event that has any blocks. */
bool listings_find_heaviest(const struct block_counts *counts, listing_list *listings);

void listings_free(listing_list *listings);

#endif
