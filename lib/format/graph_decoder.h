/* SPDX-License-Identifier: MIT */
/*
 * Reads a batch's branch stacks, in two steps: the graph, which alone gives the count of every
 * branch and range, and at a higher cost the stacks themselves. Zeroed, it is ready.
 */
#ifndef FORMAT_GRAPH_DECODER_H
#define FORMAT_GRAPH_DECODER_H

#include "format/batch.h"
#include "format/graph.h"

/* How a walk goes on from an arc. */
struct arc_reader {
	uint32_t position, end; /* of its next use, in arrays that are grouped by arc */
	uint32_t first_successor, degree;
};

struct graph_decoder {
	struct graph graph;

	/* For each entry, stack after stack, oldest first. */
	u32_array entry_arcs;
	ARRAY(uint16_t) entry_cycles;

	u32_array anchors, ranked;
	ARRAY(struct arc_reader) readers;
	ARRAY(struct arc_use) uses; /* grouped by arc */
};

/* Sets `graph`, and loads the batch's styles. Do this first. */
int graph_decode(struct graph_decoder *decoder, struct batch *batch, struct pebt_error *err);

/* Sets `entry_arcs` and `entry_cycles`, and loads the batch's depths. */
int graph_walk(struct graph_decoder *decoder, struct batch *batch, struct pebt_error *err);

void graph_decoder_free(struct graph_decoder *decoder);

#endif
