/* SPDX-License-Identifier: MIT */
/* Follows the stored choices through a decoded graph, to give the stacks. Zeroed, it is ready. */
#ifndef FORMAT_STACKS_GRAPH_WALK_H
#define FORMAT_STACKS_GRAPH_WALK_H

#include <pebt/error.h>

#include "base/buffer.h"
#include "format/columns/table_reader.h"
#include "format/stacks/graph.h"

/* All that a step of the walk needs of an arc, kept together to minimise cache misses. */
struct arc_reader {
	uint32_t use;        /* its next use, numbered across all arcs in stored order */
	uint32_t bit_offset; /* a use's choice is at bit_offset + use * width */
	uint32_t first_successor;
	uint32_t degree_and_width; /* the low byte is the width of a choice in bits */
};

/* Each includes those before it. */
enum walk_detail {
	WALK_ENDS,
	WALK_RANKS,
	WALK_USES,
};

/* The ranks of two arcs; 0 for a sample with no stack. */
struct stack_ends {
	uint32_t oldest, newest;
};

struct graph_walk {
	ARRAY(struct stack_ends) ends; /* by sample */
	/* For each entry, stack after stack, oldest first. */
	u32_array entry_ranks;
	u32_array entry_uses; /* once the cycles are loaded, it holds those instead */

	/* An arc's rank is its place in the order that choices number them. */
	u32_array ranked, ranks;          /* arcs by rank, and ranks by arc */
	ARRAY(struct arc_reader) readers; /* by rank */
	struct buffer choices;            /* the columns of every width, one after another */
};

/* Sets `ends`, and perhaps `entry_ranks` and `entry_uses`. It loads the batch's depths. */
int graph_walk(struct graph_walk *walk, const struct graph *graph, struct table_reader *stored,
	       enum walk_detail detail, struct pebt_error *err);

/* After graph_walk() with uses, replaces each of `entry_uses` with its cycles. */
int graph_walk_cycles(struct graph_walk *walk, const struct graph *graph,
		      struct table_reader *stored, struct pebt_error *err);

void graph_walk_free(struct graph_walk *walk);

#endif
