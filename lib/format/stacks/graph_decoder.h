/* SPDX-License-Identifier: MIT */
/*
 * Reads a batch's graph, which alone gives the count of every branch and range. Zeroed, it is
 * ready.
 */
#ifndef FORMAT_STACKS_GRAPH_DECODER_H
#define FORMAT_STACKS_GRAPH_DECODER_H

#include <pebt/error.h>

#include "format/columns/table_reader.h"
#include "format/stacks/graph.h"

struct graph_decoder {
	struct graph graph;
	u32_array anchors; /* by source */
	struct table_stream stream;
	uint64_t entries;
};

/* Sets `graph`, and loads the batch's styles. */
int graph_decode(struct graph_decoder *decoder, struct table_reader *stored,
		 struct pebt_error *err);

void graph_decoder_free(struct graph_decoder *decoder);

/* How often each use of an arc counts. If both members are NULL, every use counts once. */
struct use_weights {
	const uint8_t *bits;   /* a use counts if its bit is set; padded for two-byte loads */
	const uint64_t *times; /* or else this gives how often each use counts */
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
