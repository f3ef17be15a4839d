/* SPDX-License-Identifier: MIT */
/* Functions' control-flow graphs, for Graphviz. */
#ifndef RENDER_VIEWS_DOT_GRAPH_H
#define RENDER_VIEWS_DOT_GRAPH_H

#include "analysis/blocks/listings.h"
#include "base/sink.h"

/* False when memory runs out. */
bool dot_graph_show(struct sink *sink, const struct block_counts *counts,
		    const listing_list *listings);

#endif
