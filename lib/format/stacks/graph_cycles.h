/* SPDX-License-Identifier: MIT */
/*
 * The cycles of a decoded graph's arcs. They are stored arc by arc, so none of these needs a walk.
 */
#ifndef FORMAT_STACKS_GRAPH_CYCLES_H
#define FORMAT_STACKS_GRAPH_CYCLES_H

#include "format/stacks/graph_decoder.h"

/* How often each use of an arc counts. With neither, all count once. */
struct use_weights {
	const uint8_t *bits;   /* once if its bit is set; two bytes can be read at any of them */
	const uint64_t *times; /* or so many times */
};

struct arc_sums {
	uint64_t count, cycles;
};

/* Gives for each arc the number of its uses, and the sum of their cycles. */
int graph_sum_cycles(struct graph_decoder *decoder, struct table_reader *stored,
		     struct use_weights weights, struct arc_sums *sums, struct pebt_error *err);

/* Checks the sums that a chunk may store, which graph_sum_cycles() takes on trust. */
int graph_check_sums(struct graph_decoder *decoder, struct table_reader *stored,
		     struct pebt_error *err);

/* Appends each arc's histogram, as bins_put() writes it, and gives where each ends. */
int graph_bin_cycles(const struct graph *graph, struct table_reader *stored,
		     struct use_weights weights, struct buffer *bins, u32_array *ends,
		     struct pebt_error *err);

/* Gives the cycles of every use, arc after arc. */
int graph_unpack_cycles(const struct graph *graph, struct table_reader *stored, uint16_t *uses,
			struct pebt_error *err);

#endif
