/* SPDX-License-Identifier: MIT */
/*
 * Reads a batch's graph, which alone gives the count of every branch and range; then its cycles,
 * and its stacks.
 */
#ifndef FORMAT_STACKS_GRAPH_DECODER_H
#define FORMAT_STACKS_GRAPH_DECODER_H

#include <pebt/error.h>

#include "base/buffer.h"
#include "format/columns/table_reader.h"
#include "format/stacks/graph.h"

/* Zeroed, it is ready. */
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

/* The stacks, as they are walked out of the graph. Zeroed, it is ready. */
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

/*
 * Sets `ends`, and perhaps `entry_ranks` and `entry_uses`. It loads the batch's depths. Samples
 * past the first `rows` may get zeros.
 */
int graph_walk(struct graph_walk *walk, const struct graph *graph, struct table_reader *stored,
	       enum walk_detail detail, size_t rows, struct pebt_error *err);

/* After graph_walk() with uses, replaces each of `entry_uses` with its cycles. */
int graph_walk_cycles(struct graph_walk *walk, const struct graph *graph,
		      struct table_reader *stored, struct pebt_error *err);

void graph_walk_free(struct graph_walk *walk);

#endif
