/* SPDX-License-Identifier: MIT */
/* The basic blocks of one object's sampled functions, executed or not. */
#ifndef ANALYSIS_FLOW_GRAPH_H
#define ANALYSIS_FLOW_GRAPH_H

#include "analysis/module.h"
#include "analysis/range_faults.h"
#include "base/sort.h"

struct block {
	struct span span;
	uint64_t target;       /* of its last instruction, if that is direct */
	uint32_t instructions; /* 0 if its code is not at hand, so that it was split as observed */
	uint8_t last_length;
	uint8_t type; /* enum branch_type, of its last instruction */
	bool may_branch : 1, may_fall_through : 1, is_direct : 1;
	bool starts_with_lock : 1;
};

typedef ARRAY(struct block) block_list;

/* Where the recorded branches of an object are. */
struct branch_ends {
	sort_list sources; /* addresses, with their branch types */
	sort_list targets;
};

/* Set the first three, and zero the rest. */
struct flow_graph {
	struct module *module;
	uint32_t space;       /* as location_space() gives it */
	uint8_t least_length; /* that an instruction of this architecture can have */
	struct branch_ends ends;
	block_list blocks; /* in order, and apart */
};

/* Finds the blocks around `ends`, and frees those. False when memory runs out. */
bool flow_graph_build(struct flow_graph *graph);

struct block_range {
	uint32_t first, last;
};

/* A range, in its module's addresses. */
struct claimed_range {
	uint64_t start, end;
	bool resumes;
	bool target_is_inside; /* if not, `target` means nothing */
	uint64_t target;
};

/* Gives the blocks that a range ran through, or why it cannot have run. */
enum range_fault flow_graph_follow(const struct flow_graph *graph,
				   const struct claimed_range *range, struct block_range *blocks);

void flow_graph_free(struct flow_graph *graph);

static inline uint64_t block_last_address(const struct block *block)
{
	return span_end(block->span) - block->last_length;
}

#endif
