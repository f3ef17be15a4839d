/* SPDX-License-Identifier: MIT */
/*
 * The cycles of a decoded graph's arcs. They are stored arc by arc, so none of these needs a walk.
 */
#ifndef FORMAT_GRAPH_CYCLES_H
#define FORMAT_GRAPH_CYCLES_H

#include "format/batch.h"
#include "format/graph.h"

/* Gives for each arc the sum of the cycles of its uses. */
int graph_sum_cycles(const struct graph *graph, struct batch *batch, u64_array *sums,
		     struct pebt_error *err);

/* Appends each arc's histogram, as bins_put() writes it, and gives where each ends. */
int graph_bin_cycles(const struct graph *graph, struct batch *batch, struct buffer *bins,
		     u32_array *ends, struct pebt_error *err);

/* Gives the cycles of every use, arc after arc. */
int graph_unpack_cycles(const struct graph *graph, struct batch *batch, uint16_t *uses,
			struct pebt_error *err);

#endif
