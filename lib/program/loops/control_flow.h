/* SPDX-License-Identifier: MIT */
/* The edges between all the blocks of one object's sampled functions, weighted by one event. */
#ifndef PROGRAM_LOOPS_CONTROL_FLOW_H
#define PROGRAM_LOOPS_CONTROL_FLOW_H

#include "program/blocks/block_counts.h"
#include "program/blocks/branch_roles.h"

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

/*
 * Finds the loops of a flow graph. A loop is a strongly connected component, and those within it
 * are the components that remain without its header. That gives the natural loops where the flow is
 * reducible. Where it is not, as in a threaded interpreter, what remains is the same tangle over
 * again; so only natural loops are sought within it.
 */

struct nested_loop {
	uint32_t header; /* a node */
	uint32_t parent; /* or KEY_NONE */
	uint32_t end;    /* the loops within it follow it, up to this number */
	bool is_irreducible;
	bool is_threaded; /* it is an interpreter's, whose operations jump straight to each other */
	bool is_tangled;  /* it also goes round without passing its header or an inner loop's */
};

/* It has only the loops that were seen to go round. Zeroed, it is empty. */
struct nesting {
	ARRAY(struct nested_loop) loops;
	u32_array innermost;     /* by node: a loop, or KEY_NONE */
	ARRAY(bool) cuts_cycles; /* by node: a header, or a way into a part of a tangle */
};

/* False when memory runs out. */
bool nesting_find(struct nesting *nesting, const struct control_flow *flow,
		  const arrival_list *arrivals);

static inline bool nesting_holds(const struct nesting *nesting, uint32_t loop, uint32_t node)
{
	return nesting->innermost.items[node] - loop < nesting->loops.items[loop].end - loop;
}

void nesting_free(struct nesting *nesting);

#endif
