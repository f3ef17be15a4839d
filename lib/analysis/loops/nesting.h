/* SPDX-License-Identifier: MIT */
/*
 * Finds the loops of a flow graph. A loop is a strongly connected component, and those within it
 * are the components that remain without its header. That gives the natural loops where the flow is
 * reducible, and still an answer where it is not.
 */
#ifndef ANALYSIS_LOOPS_NESTING_H
#define ANALYSIS_LOOPS_NESTING_H

#include "analysis/loops/control_flow.h"

struct nested_loop {
	uint32_t header; /* a node */
	uint32_t parent; /* or KEY_NONE */
	uint32_t end;    /* the loops within it follow it, up to this number */
};

/* It has only the loops that were seen to go round. Zeroed, it is empty. */
struct nesting {
	ARRAY(struct nested_loop) loops;
	u32_array innermost; /* by node: a loop, or KEY_NONE */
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
