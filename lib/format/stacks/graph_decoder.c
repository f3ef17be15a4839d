/* SPDX-License-Identifier: MIT */
#include "format/stacks/graph_decoder.h"

#include "base/error.h"

/* A pass over some columns of the nodes or the arcs. */
struct pass {
	enum column columns[MAX_STREAMED_COLUMNS + 1];
	int (*decode_block)(struct graph_decoder *decoder, const struct table_reader *stored,
			    struct pebt_error *err);
};

static int reject(enum column column, size_t row, struct pebt_error *err)
{
	return column_reject(column_specs[column].name, row, "is out of range", err);
}

static int decode_sources(struct graph_decoder *decoder, const struct table_reader *stored,
			  struct pebt_error *err)
{
	const struct table_stream *block = &decoder->stream;
	const uint64_t *slots = block->columns[0].values, *steps = block->columns[1].values,
		       *degrees = block->columns[2].values;
	struct graph *graph = &decoder->graph;
	uint32_t *ends = &graph->first_arc.items[block->first_row + 1];

	for (size_t i = 0, row = block->first_row; i < block->count; i++, row++) {
		struct node *node = &graph->nodes.items[row];

		node->from_slot = (uint32_t)slots[i];
		node->from = steps[i] + (row && node[-1].from_slot == slots[i] ? node[-1].from : 0);
		ends[i + 1] = ends[i] + (uint32_t)degrees[i];
		if (ends[i + 1] > table_reader_rows(stored, TABLE_ARCS))
			return reject(COLUMN_NODE_DEGREE, row, err);
	}
	return 0;
}

/* Gives the root the arcs that no node accounts for. They come first, so all others move up. */
static void add_root(struct graph *graph)
{
	uint32_t *first_arc = graph->first_arc.items;
	uint32_t degree = (uint32_t)graph->arcs.count - first_arc[graph->nodes.count + 1];

	for (size_t source = 1; source < graph->first_arc.count; source++)
		first_arc[source] += degree;
}

static int decode_targets(struct graph_decoder *decoder, const struct table_reader *stored,
			  struct pebt_error *err)
{
	const struct table_stream *block = &decoder->stream;
	const uint64_t *distances = block->columns[0].values, *slots = block->columns[1].values,
		       *gaps = block->columns[2].values;
	struct node *nodes = decoder->graph.nodes.items;
	size_t count = decoder->graph.nodes.count;

	for (size_t i = 0, row = block->first_row; i < block->count; i++, row++) {
		uint64_t anchor = row + unzigzag(distances[i]), slot = slots[i];

		if (slot ? anchor > count : anchor >= count)
			return reject(COLUMN_NODE_TO_ANCHOR, row, err);
		if (slot > table_reader_rows(stored, TABLE_SLOTS) + 1)
			return reject(COLUMN_NODE_TO_SLOT, row, err);
		decoder->anchors.items[row + 1] = (uint32_t)anchor;
		nodes[row].to_slot = slot ? (uint32_t)slot - 1 : nodes[anchor].from_slot;
		nodes[row].to = slot ? gaps[i] : nodes[anchor].from - gaps[i];
	}
	return 0;
}

/*
 * Sets `firsts[i]` to the source plus 1 if row i of the block is that source's first arc; else to
 * 0.
 */
static void find_firsts(const struct graph *graph, size_t first_row, size_t count, uint32_t *firsts)
{
	const uint32_t *first_arc = graph->first_arc.items;
	uint32_t source = first_row ? graph->arcs.items[first_row - 1].source + 1 : 0;

	memset(firsts, 0, count * sizeof(*firsts));
	for (; first_arc[source] < first_row + count; source++)
		firsts[first_arc[source] - first_row] = source + 1;
}

static int decode_arcs(struct graph_decoder *decoder, const struct table_reader *stored,
		       struct pebt_error *err)
{
	const struct table_stream *block = &decoder->stream;
	const uint64_t *steps = block->columns[0].values, *styles = block->columns[1].values,
		       *counts = block->columns[2].values, *min_cycles = block->columns[3].values;
	struct arc *arcs = &decoder->graph.arcs.items[block->first_row];
	uint32_t firsts[INTEGER_BLOCK_ROWS], source = block->first_row ? arcs[-1].source : 0;
	uint64_t node = block->first_row ? arcs[-1].node : 0, entries = 0;

	find_firsts(&decoder->graph, block->first_row, block->count, firsts);
	/* Degrees are unpredictable, so this loop is written to be branch-free. */
	for (size_t i = 0; i < block->count; i++) {
		uint64_t is_first = 0 - (uint64_t)(firsts[i] != 0);

		source = (uint32_t)max_u64(source + 1, firsts[i]) - 1;
		node = ((decoder->anchors.items[source] + unzigzag(steps[i])) & is_first) |
		       ((node + steps[i]) & ~is_first);
		if (node >= decoder->graph.nodes.count)
			return reject(COLUMN_ARC_STEP, block->first_row + i, err);
		if (!min_cycles[i] !=
		    !(table_reader_get(stored, COLUMN_STYLE_MARKS, styles[i]) & MARK_TIMED))
			return reject(COLUMN_ARC_MIN_CYCLES, block->first_row + i, err);
		arcs[i] = (struct arc){ .source = source,
					.node = (uint32_t)node,
					.count = (uint32_t)counts[i] + 1,
					.style = (uint16_t)styles[i],
					.min_cycles = (uint16_t)min_cycles[i] };
		entries += counts[i] + 1;
	}
	decoder->entries += entries;
	return 0;
}

static int run_pass(struct graph_decoder *decoder, const struct pass *pass,
		    struct table_reader *stored, struct pebt_error *err)
{
	int ret = table_stream_open(&decoder->stream, stored, pass->columns, err);

	while (ret == 0 && (ret = table_stream_next(&decoder->stream, err)) > 0)
		ret = pass->decode_block(decoder, stored, err);
	return ret;
}

int graph_decode(struct graph_decoder *decoder, struct table_reader *stored, struct pebt_error *err)
{
	static const struct pass sources = { .columns = { COLUMN_NODE_FROM_SLOT,
							  COLUMN_NODE_FROM_STEP, COLUMN_NODE_DEGREE,
							  COLUMN_NONE },
					     .decode_block = decode_sources };
	static const struct pass targets = { .columns = { COLUMN_NODE_TO_ANCHOR,
							  COLUMN_NODE_TO_SLOT, COLUMN_NODE_TO_GAP,
							  COLUMN_NONE },
					     .decode_block = decode_targets };
	static const struct pass arcs = { .columns = { COLUMN_ARC_STEP, COLUMN_ARC_STYLE,
						       COLUMN_ARC_COUNT, COLUMN_ARC_MIN_CYCLES,
						       COLUMN_NONE },
					  .decode_block = decode_arcs };
	struct graph *graph = &decoder->graph;
	size_t nodes = table_reader_rows(stored, TABLE_NODES);
	int ret = table_reader_load_table(stored, TABLE_STYLES, err);

	if (ret < 0)
		return ret;
	if (!array_resize(&graph->nodes, nodes) || !array_resize(&decoder->anchors, nodes + 1) ||
	    !array_resize(&graph->first_arc, nodes + 2) ||
	    !array_resize(&graph->arcs, table_reader_rows(stored, TABLE_ARCS)))
		return error_no_memory(err);
	graph->first_arc.items[0] = graph->first_arc.items[1] = decoder->anchors.items[0] = 0;
	decoder->entries = 0;
	ret = run_pass(decoder, &sources, stored, err);
	if (ret < 0)
		return ret;
	add_root(graph);
	ret = run_pass(decoder, &targets, stored, err);
	if (ret == 0)
		ret = run_pass(decoder, &arcs, stored, err);
	if (ret == 0 && decoder->entries != stored->entries)
		return error_set(err, PEBT_ECORRUPT, "the arcs' counts do not add up");
	return ret;
}

void graph_decoder_free(struct graph_decoder *decoder)
{
	graph_free(&decoder->graph);
	array_free(&decoder->anchors);
	table_stream_free(&decoder->stream);
}
