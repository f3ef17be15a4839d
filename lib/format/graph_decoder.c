/* SPDX-License-Identifier: MIT */
#include "format/graph_decoder.h"

#include "base/error.h"
#include "format/batch.h"

static int reject(enum column column, size_t row, struct pebt_error *err)
{
	return column_reject(column_specs[column].name, row, "is out of range", err);
}

static void decode_sources(struct graph *graph, const struct batch *batch)
{
	for (size_t row = 0; row < graph->nodes.count; row++) {
		struct node *node = &graph->nodes.items[row];

		node->from_slot = (uint32_t)batch_get(batch, COLUMN_NODE_FROM_SLOT, row);
		node->from = batch_get(batch, COLUMN_NODE_FROM_STEP, row);
		if (row && node[-1].from_slot == node->from_slot)
			node->from += node[-1].from;
	}
}

static int decode_targets(struct graph_decoder *decoder, const struct batch *batch,
			  struct pebt_error *err)
{
	struct node *nodes = decoder->graph.nodes.items;
	size_t count = decoder->graph.nodes.count;

	for (size_t row = 0; row < count; row++) {
		uint64_t anchor = row + unzigzag(batch_get(batch, COLUMN_NODE_TO_ANCHOR, row));
		uint64_t slot = batch_get(batch, COLUMN_NODE_TO_SLOT, row);
		uint64_t gap = batch_get(batch, COLUMN_NODE_TO_GAP, row);

		if (slot ? anchor > count : anchor >= count)
			return reject(COLUMN_NODE_TO_ANCHOR, row, err);
		if (slot > batch_rows(batch, TABLE_SLOTS) + 1)
			return reject(COLUMN_NODE_TO_SLOT, row, err);
		decoder->anchors.items[row] = (uint32_t)anchor;
		nodes[row].to_slot = slot ? (uint32_t)slot - 1 : nodes[anchor].from_slot;
		nodes[row].to = slot ? gap : nodes[anchor].from - gap;
	}
	return 0;
}

/* The root has the arcs that the nodes leave over. */
static int decode_degrees(struct graph *graph, const struct batch *batch, struct pebt_error *err)
{
	uint32_t *first_arc = graph->first_arc.items;

	first_arc[0] = 0;
	first_arc[graph->nodes.count + 1] = (uint32_t)graph->arcs.count;
	for (size_t row = graph->nodes.count; row-- > 0;) {
		uint64_t degree = batch_get(batch, COLUMN_NODE_DEGREE, row);

		if (degree > first_arc[row + 2])
			return reject(COLUMN_NODE_DEGREE, row, err);
		first_arc[row + 1] = first_arc[row + 2] - (uint32_t)degree;
	}
	return 0;
}

static int decode_arcs(struct graph_decoder *decoder, const struct batch *batch,
		       struct pebt_error *err)
{
	struct graph *graph = &decoder->graph;
	uint64_t entries = 0, node = 0;
	uint32_t source = 0;

	for (uint32_t row = 0; row < graph->arcs.count; row++) {
		uint64_t step = batch_get(batch, COLUMN_ARC_STEP, row);
		struct arc *arc = &graph->arcs.items[row];

		while (row == graph->first_arc.items[source + 1])
			source++;
		if (row == graph->first_arc.items[source])
			node = (source ? decoder->anchors.items[source - 1] : 0) + unzigzag(step);
		else
			node += step;
		if (node >= graph->nodes.count)
			return reject(COLUMN_ARC_STEP, row, err);
		*arc = (struct arc){
			.source = source,
			.node = (uint32_t)node,
			.count = (uint32_t)batch_get(batch, COLUMN_ARC_COUNT, row) + 1,
			.style = (uint16_t)batch_get(batch, COLUMN_ARC_STYLE, row),
			.min_cycles = (uint16_t)batch_get(batch, COLUMN_ARC_MIN_CYCLES, row),
		};
		if (!arc->min_cycles !=
		    !(batch_get(batch, COLUMN_STYLE_MARKS, arc->style) & MARK_TIMED))
			return reject(COLUMN_ARC_MIN_CYCLES, row, err);
		entries += arc->count;
	}
	if (entries != batch->summary.entries)
		return error_set(err, PEBT_ECORRUPT, "the arcs' counts do not add up");
	return 0;
}

int graph_decode(struct graph_decoder *decoder, struct batch *batch, struct pebt_error *err)
{
	struct graph *graph = &decoder->graph;
	size_t nodes = batch_rows(batch, TABLE_NODES);
	int ret = batch_load_table(batch, TABLE_STYLES, err);

	if (ret == 0)
		ret = batch_load_table(batch, TABLE_NODES, err);
	if (ret == 0)
		ret = batch_load_table(batch, TABLE_ARCS, err);
	if (ret < 0)
		return ret;
	if (!array_resize(&graph->nodes, nodes) || !array_resize(&decoder->anchors, nodes) ||
	    !array_resize(&graph->first_arc, nodes + 2) ||
	    !array_resize(&graph->arcs, batch_rows(batch, TABLE_ARCS)))
		return error_no_memory(err);
	decode_sources(graph, batch);
	ret = decode_targets(decoder, batch, err);
	if (ret == 0)
		ret = decode_degrees(graph, batch, err);
	tables_free_columns(&batch->tables, TABLE_NODES);
	if (ret == 0)
		ret = decode_arcs(decoder, batch, err);
	tables_free_columns(&batch->tables, TABLE_ARCS);
	return ret;
}

void graph_decoder_free(struct graph_decoder *decoder)
{
	graph_free(&decoder->graph);
	array_free(&decoder->anchors);
}
