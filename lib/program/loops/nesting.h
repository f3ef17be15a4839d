/* SPDX-License-Identifier: MIT */
/*
 * Finds the loops of a flow graph. A loop is a strongly connected component, and those within it
 * are the components that remain without its header. That gives the natural loops where the flow is
 * reducible. Where it is not, as in a threaded interpreter, what remains is the same tangle over
 * again; so only natural loops are sought within it.
 */
#ifndef PROGRAM_LOOPS_NESTING_H
#define PROGRAM_LOOPS_NESTING_H

#include "program/loops/control_flow.h"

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
