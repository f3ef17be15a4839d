/* SPDX-License-Identifier: MIT */
/* Follows the stored choices through a decoded graph, to give the stacks. Zeroed, it is ready. */
#ifndef FORMAT_GRAPH_WALK_H
#define FORMAT_GRAPH_WALK_H

#include <pebt/error.h>

#include "base/buffer.h"
#include "format/graph.h"

struct batch;

/* All that a step needs of an arc, so that each step waits for as few cache misses as it can. */
struct arc_reader {
	uint32_t bit;  /* where its next choice is */
	uint32_t left; /* uses */
	uint32_t first_successor;
	uint32_t degree_and_width; /* the second, of its choices in bits, is the low byte */
};

struct graph_walk {
	/* For each entry, stack after stack, oldest first. */
	u32_array entry_ranks;
	ARRAY(uint16_t) entry_cycles;

	/* An arc's rank is its place in the order that choices number them. */
	u32_array ranked, ranks;          /* arcs by rank, and ranks by arc */
	ARRAY(struct arc_reader) readers; /* by rank */
	u32_array positions;
	struct buffer choices;  /* the columns of every width, one after another */
	ARRAY(uint16_t) cycles; /* arc after arc */
};

/* Sets `entry_ranks`, and loads the batch's depths. */
int graph_walk(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
	       struct pebt_error *err);

/* Afterwards, this sets `entry_cycles`. */
int graph_walk_cycles(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
		      struct pebt_error *err);

void graph_walk_free(struct graph_walk *walk);

#endif
