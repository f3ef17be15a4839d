/* SPDX-License-Identifier: MIT */
#include "format/graph_decoder.h"

#include "base/error.h"
#include "format/graph_cycles.h"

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
	return ret < 0 ? ret : decode_arcs(decoder, batch, err);
}

static void place_readers(struct graph_decoder *decoder)
{
	const struct graph *graph = &decoder->graph;
	uint32_t position = 0;

	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];

		decoder->readers.items[row] = (struct arc_reader){
			.position = position,
			.end = position + arc->count,
			.first_successor = graph->first_arc.items[arc->node + 1],
			.degree = graph_degree(graph, arc->node + 1),
		};
		position += arc->count;
	}
}

static int unpack_choices(struct graph_decoder *decoder, struct batch *batch, int width_log,
			  struct pebt_error *err)
{
	const unsigned width = 1U << width_log, mask = (1U << width) - 1;
	struct arc_use *uses = decoder->uses.items;
	const uint8_t *packed;
	struct cursor bytes;
	size_t bit = 0;
	int ret = column_read_bytes(batch->columns, choice_columns[width_log], NULL, &bytes, err);

	if (ret < 0)
		return ret;
	packed = bytes.data;
	for (size_t row = 0; row < decoder->readers.count; row++) {
		const struct arc_reader reader = decoder->readers.items[row];
		size_t end = bit + (size_t)(reader.end - reader.position) * width;

		if (choice_width_log(reader.degree) != width_log)
			continue;
		if (!cursor_bytes(&bytes, (end + 7) / 8 - bytes.position, "an arc's choices"))
			break;
		for (size_t i = reader.position; i < reader.end; i++, bit += width)
			uses[i].choice = (uint16_t)((unsigned)packed[bit / 8] >> bit % 8 & mask);
	}
	return column_finish(&bytes, choice_columns[width_log], err);
}

static int prepare_walk(struct graph_decoder *decoder, struct batch *batch, struct pebt_error *err)
{
	size_t entries = (size_t)batch->summary.entries;
	int ret = batch_load_lengths(batch, COLUMN_DEPTH, entries, err);

	if (ret == 0)
		ret = batch_load(batch, COLUMN_ROOT_CHOICE, err);
	if (ret == 0)
		ret = batch_load(batch, COLUMN_WIDE_CHOICE, err);
	if (ret < 0)
		return ret;
	if (!graph_rank_arcs(&decoder->graph, &decoder->ranked) ||
	    !array_resize(&decoder->readers, decoder->graph.arcs.count) ||
	    !array_resize(&decoder->uses, entries) ||
	    !array_resize(&decoder->entry_arcs, entries) ||
	    !array_resize(&decoder->entry_cycles, entries))
		return error_no_memory(err);
	place_readers(decoder);
	ret = graph_unpack_cycles(&decoder->graph, batch, decoder->uses.items, err);
	for (int width_log = 0; width_log < CHOICE_WIDTHS && ret == 0; width_log++)
		ret = unpack_choices(decoder, batch, width_log, err);
	return ret;
}

struct walk {
	size_t entry, stack, wide_choice;
};

/* False if the stack leaves the graph, or uses an arc more often than its count allows. */
static bool walk_stack(struct graph_decoder *decoder, const struct batch *batch, size_t depth,
		       struct walk *walk)
{
	uint64_t choice = batch_get(batch, COLUMN_ROOT_CHOICE, walk->stack++);
	uint32_t first = 0, degree = graph_degree(&decoder->graph, 0);
	size_t entry = walk->entry, end = entry + depth;

	while (choice < degree) {
		uint32_t arc = decoder->ranked.items[first + choice];
		struct arc_reader *reader = &decoder->readers.items[arc];
		uint32_t position = reader->position++;

		if (UNLIKELY(position >= reader->end))
			break;
		decoder->entry_arcs.items[entry] = arc;
		decoder->entry_cycles.items[entry] = decoder->uses.items[position].cycles;
		if (++entry == end)
			break;
		first = reader->first_successor;
		degree = reader->degree;
		choice = UNLIKELY(degree > MAX_NARROW_DEGREE)
				 ? batch_get(batch, COLUMN_WIDE_CHOICE, walk->wide_choice++)
				 : decoder->uses.items[position].choice;
	}
	walk->entry = entry;
	return entry == end;
}

int graph_walk(struct graph_decoder *decoder, struct batch *batch, struct pebt_error *err)
{
	const u64_array *depths = &batch->tables.columns[COLUMN_DEPTH];
	struct walk walk = { 0 };
	int ret = prepare_walk(decoder, batch, err);

	if (ret < 0)
		return ret;
	for (size_t row = 0; row < depths->count; row++)
		if (depths->items[row] && !walk_stack(decoder, batch, depths->items[row], &walk))
			return error_set(err, PEBT_ECORRUPT,
					 "the stack of sample %zu does not fit the graph", row);
	if (walk.stack != batch_rows(batch, TABLE_STACKS) ||
	    walk.wide_choice != batch_rows(batch, TABLE_WIDE_CHOICES))
		return error_set(err, PEBT_ECORRUPT, "the stacks do not use all of the choices");
	return 0;
}

void graph_decoder_free(struct graph_decoder *decoder)
{
	graph_free(&decoder->graph);
	array_free(&decoder->entry_arcs);
	array_free(&decoder->entry_cycles);
	array_free(&decoder->anchors);
	array_free(&decoder->ranked);
	array_free(&decoder->readers);
	array_free(&decoder->uses);
}
