/* SPDX-License-Identifier: MIT */
/* A function's control-flow graph as SVG. Blocks stand in address order, so no edge crosses one:
 * forward ones bow right, and loops left. */
#ifndef RENDER_PAGE_FLOW_GRAPH_H
#define RENDER_PAGE_FLOW_GRAPH_H

#include "analysis/blocks/listings.h"
#include "base/text.h"

/* `number` is the function's in the page. False when memory runs out. */
bool flow_graph_show(struct buffer *out, const struct block_counts *counts,
		     const struct listing *listing, uint32_t number);

#endif
