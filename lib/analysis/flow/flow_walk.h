/* SPDX-License-Identifier: MIT */
/*
 * Follows the flow of control through stacks and ordered traces, call by call, so that an analysis
 * can measure episodes that begin and end in one activation of a function.
 */
#ifndef ANALYSIS_FLOW_FLOW_WALK_H
#define ANALYSIS_FLOW_FLOW_WALK_H

#include "analysis/flow/episodes.h"
#include "program/blocks/branch_roles.h"
#include "query/numbered_stacks.h"

struct open_episode {
	uint32_t group;
	uint32_t start; /* the index of its entry in the stack */
	int64_t call_depth;
	uint64_t value; /* the analysis's own, as it goes on */
};

/* One stack, or one thread of an ordered trace. */
struct strand {
	ARRAY(struct open_episode) open; /* the innermost last */
	u32_array calls;                 /* the branches of those that have not returned */
	int64_t call_depth;              /* from where it began */
	uint32_t branch;                 /* the last one taken, or NO_BRANCH */
	uint32_t position;       /* the index of the current entry; always 0 in an ordered trace */
	struct flow_count times; /* that the stack stands for */
	uint64_t clock;          /* the analysis's own */
};

struct flow_walk;

/*
 * Any of these may be NULL. They get the strand before it has moved on. Several threads call them,
 * each with a copy of the walk that has a lane of its own.
 */
struct flow_hooks {
	/* For each entry, first. False if the walk cannot go on from the last one. */
	bool (*take_entry)(struct flow_walk *walk, struct strand *strand,
			   struct numbered_entry entry);
	/*
	 * Control goes to a block. `from` is KEY_NONE at a function's entry, and the call's block
	 * at a return. `branch` is NO_BRANCH unless it is a jump.
	 */
	void (*arrive)(struct flow_walk *walk, struct strand *strand, uint32_t from, uint32_t to,
		       uint32_t branch);
	/*
	 * A function is entered; or left by a return or a tail call, after which its episodes count
	 * as cut.
	 */
	void (*enter)(struct flow_walk *walk, struct strand *strand, uint32_t branch);
	void (*leave)(struct flow_walk *walk, struct strand *strand, uint32_t branch);
	/* In the end, if values are numbers that each lane gives out: lists those that hold in all.
	 */
	bool (*renumber)(const struct flow_walk *lane, u32_array *values);
};

/* Set all above `episodes`, and zero the rest. */
struct flow_walk {
	const struct branch_roles *roles;
	struct flow_hooks hooks;
	void *context;
	bool needs_cycles;
	bool needs_ranges;        /* so it stops where the code cannot have run straight on */
	bool outlasts_tail_calls; /* so an episode goes on in the function that is jumped to */
	ARRAY(bool) stops;        /* by block: falling through to it calls `arrive` */
	ARRAY(bool) wanted;       /* by branch, as in struct stack_reader */

	struct episodes episodes;
	unsigned lane;
	ARRAY(struct strand) strands;
	u32_array next_stops;
	bool failed;
};

/* Sizes `stops` and `wanted`, all false. False when memory runs out. */
bool flow_walk_prepare(struct flow_walk *walk);

/*
 * Wants each branch that ends a range through a block for which `is_watched` holds, or leads to
 * one.
 */
bool flow_walk_watch(struct flow_walk *walk,
		     bool (*is_watched)(const void *context, uint32_t block));

/* Reads the stacks, and leaves `episodes` finished. */
int flow_walk_run(struct flow_walk *walk, struct pebt_query *query, struct pebt_error *err);

/* For the hooks: the innermost episode of the current activation, or NULL. */
static inline struct open_episode *strand_episode(const struct strand *strand)
{
	struct open_episode *last =
		strand->open.count ? &strand->open.items[strand->open.count - 1] : NULL;

	return last && last->call_depth == strand->call_depth ? last : NULL;
}

void flow_walk_begin(struct flow_walk *walk, struct strand *strand, uint32_t group, uint64_t value);

/* Ends the innermost episode. */
void flow_walk_end(struct flow_walk *walk, struct strand *strand, uint64_t value);

void flow_walk_free(struct flow_walk *walk);

#endif
