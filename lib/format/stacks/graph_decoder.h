/* SPDX-License-Identifier: MIT */
/*
 * Reads a batch's graph, which alone gives the count of every branch and range. Zeroed, it is
 * ready.
 */
#ifndef FORMAT_STACKS_GRAPH_DECODER_H
#define FORMAT_STACKS_GRAPH_DECODER_H

#include <pebt/error.h>

#include "format/columns/table_stream.h"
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

#endif
