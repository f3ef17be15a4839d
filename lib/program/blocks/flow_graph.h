/* SPDX-License-Identifier: MIT */
/* The basic blocks of one object's sampled functions, executed or not. */
#ifndef PROGRAM_BLOCKS_FLOW_GRAPH_H
#define PROGRAM_BLOCKS_FLOW_GRAPH_H

#include "model/range_faults.h"
#include "program/blocks/decoded_blocks.h"

/* Set `dso`, `space` and `least_length`, and zero the rest. */
struct flow_graph {
	struct dso *dso;
	uint32_t space;       /* as location_space() gives it */
	uint8_t least_length; /* the length of this architecture's shortest instruction */
	struct branch_ends ends;
	block_list blocks; /* sorted by address; none overlap */
};

/* Finds the blocks around `ends`, and then frees `ends`. False when memory runs out. */
bool flow_graph_build(struct flow_graph *graph, unsigned threads);

/*
 * The block that holds an address, or NULL. The search starts at block `*hint`, and leaves that
 * ready for an address nearby.
 */
const struct block *flow_graph_find(const struct flow_graph *graph, uint64_t address, size_t *hint);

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

/* Gives the blocks that a range ran through, or why it cannot have run. `hint` is for its end. */
enum range_fault flow_graph_follow(const struct flow_graph *graph,
				   const struct claimed_range *range, size_t *hint,
				   struct block_range *blocks);

void flow_graph_free(struct flow_graph *graph);

#endif
