/* SPDX-License-Identifier: MIT */
/* The basic blocks of one object's sampled functions, executed or not. */
#ifndef ANALYSIS_BLOCKS_FLOW_GRAPH_H
#define ANALYSIS_BLOCKS_FLOW_GRAPH_H

#include "analysis/blocks/block.h"
#include "base/sort.h"
#include "model/range_faults.h"
#include "query/naming/dso.h"

/* Set `dso`, `space` and `least_length`, and zero the rest. */
struct flow_graph {
	struct dso *dso;
	uint32_t space;       /* as location_space() gives it */
	uint8_t least_length; /* the length of this architecture's shortest instruction */
	struct branch_ends ends;
	block_list blocks; /* sorted by address; none overlap */
};

/* Finds the blocks around `ends`, and then frees `ends`. False when memory runs out. */
bool flow_graph_build(struct flow_graph *graph);

struct block_range {
	uint32_t first, last;
};

/* A recorded range, in its object's addresses, that is yet to be checked against the code. */
struct claimed_range {
	uint64_t start, end;
	bool resumes;
	bool target_is_inside; /* the branch's target is in this object; else ignore `target` */
	uint64_t target;
};

/*
 * Gives the blocks that a range ran through, or why it cannot have run. Start `hint` at 0, and keep
 * it between calls: ranges in order of their ends are then found sooner.
 */
enum range_fault flow_graph_follow(const struct flow_graph *graph,
				   const struct claimed_range *range, size_t *hint,
				   struct block_range *blocks);

void flow_graph_free(struct flow_graph *graph);

#endif
