/* SPDX-License-Identifier: MIT */
/* The edges between all the blocks of one object's sampled functions, weighted by one event. */
#ifndef PROGRAM_LOOPS_CONTROL_FLOW_H
#define PROGRAM_LOOPS_CONTROL_FLOW_H

#include "program/blocks/branch_roles.h"
#include "program/blocks/flow_count.h"

/* Loops that are nested deeper count as part of the one around them. */
enum {
	MAX_LOOP_DEPTH = 32
};

struct flow_edge {
	uint32_t to;
	uint32_t branch; /* if it is a jump that was seen; else KEY_NONE */
	struct flow_count seen;
};

/* By executed block: how often calls and returns led to it. */
struct arrivals {
	struct flow_count calls, returns;
};

typedef ARRAY(struct arrivals) arrival_list;

/*
 * Its nodes are the blocks of `graph`. A call leads on to the block after it. Zeroed, it is empty.
 */
struct control_flow {
	const struct flow_graph *graph;
	ARRAY(struct flow_edge) edges;
	u32_array first_edges; /* by node, and one more */
	u32_array executed;    /* by node: its number among the executed blocks, or KEY_NONE */
	u32_array starts;      /* the nodes at which functions start */
	/* By node: its jumps cannot be told from calls and returns, so it has no edges. */
	ARRAY(bool) is_opaque;
};

/* These give false when memory runs out. */

bool arrivals_find(const struct branch_roles *roles, arrival_list *arrivals);

/*
 * For the executed blocks from `first` up to `end`, which are all that one event has in one object.
 */
bool control_flow_make(struct control_flow *flow, const struct branch_roles *roles,
		       const arrival_list *arrivals, uint32_t first, uint32_t end);

void control_flow_free(struct control_flow *flow);

#endif
