/* SPDX-License-Identifier: MIT */
/* Branch stacks in the second pass, for analyses that need the order of counted branches. */
#ifndef QUERY_NUMBERED_STACKS_H
#define QUERY_NUMBERED_STACKS_H

#include "query/query.h"

/* In place of the number of an artefact. */
#define NO_BRANCH ((uint32_t)INT32_MAX)

struct numbered_entry {
	uint32_t branch; /* in the query's `counts.branches` */
	uint16_t cycles; /* 0 if unknown, or not asked for */
	bool is_mispredicted, is_wanted;
};

enum {
	MOST_LANES = 8
};

struct numbered_stack {
	unsigned lane;
	const struct numbered_entry *entries; /* oldest first */
	size_t depth;
	uint64_t repeat, weight;
	/*
	 * 0 for a stack that stands alone. In a branch-by-branch trace, each thread has a small
	 * number of its own, which may go to another thread after a gap.
	 */
	uint32_t thread;
	bool follows; /* it goes on where that thread's last one ended */
};

/* It needs query_count_branches(). True counts have no order, and are left out. */
struct stack_reader {
	bool needs_cycles;
	/*
	 * If it is over 1, so many threads may call `take` at once, each with stacks of one lane.
	 * Which lane a stack is in depends only on this and the input. Those of a branch-by-branch
	 * trace are in lane 0.
	 */
	unsigned lanes;
	/* By branch. A stack that stands alone is given only if it has a wanted one. */
	const bool *wanted;
	/* As in struct rereader. It may set `wanted`. */
	int (*begin)(void *context, struct pebt_error *err);
	/* False when memory runs out. */
	bool (*take)(void *context, const struct numbered_stack *stack);
	void *context;
};

/* Adds it as a rereader. It must live until the second pass. */
int query_add_stack_reader(struct pebt_query *query, const struct stack_reader *reader,
			   struct pebt_error *err);

/* The same, and makes that pass. */
int query_read_stacks(struct pebt_query *query, const struct stack_reader *reader,
		      struct pebt_error *err);

#endif
