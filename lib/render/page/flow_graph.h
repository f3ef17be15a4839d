/* SPDX-License-Identifier: MIT */
/*
 * A function's control-flow graph as SVG. Blocks are stacked in address order, and edges pass
 * beside them: forward edges on the right, and backward ones on the left.
 */
#ifndef RENDER_PAGE_FLOW_GRAPH_H
#define RENDER_PAGE_FLOW_GRAPH_H

#include "analysis/blocks/listings.h"
#include "base/text.h"

/* `number` is the function's number in the page. False when memory runs out. */
bool flow_graph_show(struct buffer *out, const struct block_counts *counts,
		     const struct listing *listing, uint32_t number);

#endif
