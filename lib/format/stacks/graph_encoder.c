/* SPDX-License-Identifier: MIT */
#include "format/stacks/graph_encoder.h"

/*
 * An arc's key packs its source, node and style, so that keys sort in the order that arcs are
 * stored.
 */
enum {
	STYLE_BITS = 16,
	NODE_BITS = 21,
};

static uint64_t arc_key(uint64_t source, uint64_t node, uint64_t style)
{
	return (source << NODE_BITS | node) << STYLE_BITS | style;
}

static bool sort_nodes(struct graph_encoder *encoder, const struct node *nodes, size_t count)
{
	struct sort_item *order;

	if (!array_resize(&encoder->order, count) || !array_resize(&encoder->node_rows, count) ||
	    !array_resize(&encoder->graph.nodes, count))
		return false;
	order = encoder->order.items;
	for (size_t i = 0; i < count; i++)
		order[i].value = i;
	for (int pass = 0; pass < 4; pass++) {
		for (size_t i = 0; i < count; i++) {
			const struct node *node = &nodes[order[i].value];
			const uint64_t minor_to_major[] = { node->to, node->to_slot, node->from,
							    node->from_slot };

			order[i].key = minor_to_major[pass];
		}
		if (!sort_items(order, count))
			return false;
	}
	for (uint32_t row = 0; row < count; row++) {
		encoder->node_rows.items[order[row].value] = row;
		encoder->graph.nodes.items[row] = nodes[order[row].value];
	}
	return true;
}

static struct arc renumbered(const struct graph_encoder *encoder, struct arc arc)
{
	arc.source = arc.source ? encoder->node_rows.items[arc.source - 1] + 1 : 0;
	arc.node = encoder->node_rows.items[arc.node];
	return arc;
}

static bool sort_arcs(struct graph_encoder *encoder, const struct arc *arcs, size_t count)
{
	struct graph *graph = &encoder->graph;
	sort_list *order = &encoder->order;

	if (!array_resize(order, count) || !array_resize(&graph->arcs, count) ||
	    !array_resize(&encoder->arc_numbers, count) ||
	    !array_reset(&graph->first_arc, graph->nodes.count + 2))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct arc arc = renumbered(encoder, arcs[i]);

		order->items[i] =
			(struct sort_item){ .key = arc_key(arc.source, arc.node, arc.style),
					    .value = i };
	}
	if (!sort_items(order->items, count))
		return false;
	for (size_t row = 0; row < count; row++) {
		graph->arcs.items[row] = renumbered(encoder, arcs[order->items[row].value]);
		encoder->arc_numbers.items[row] = (uint32_t)order->items[row].value;
		graph->first_arc.items[graph->arcs.items[row].source + 1]++;
	}
	for (size_t source = 1; source < graph->first_arc.count; source++)
		graph->first_arc.items[source] += graph->first_arc.items[source - 1];
	return true;
}

enum {
	NEAR_NODES = 31 /* most branches go no further */
};

static bool starts_before(const struct node *other, const struct node *node)
{
	return (other->from_slot < node->to_slot) |
	       ((other->from_slot == node->to_slot) & (other->from < node->to));
}

/* The first node whose source is at or past a target: the next branch that the code comes to. */
static uint32_t find_anchor(const struct graph *graph, size_t row)
{
	const struct node *nodes = graph->nodes.items, *node = &nodes[row];
	size_t low = row - min_u64(row, NEAR_NODES), size = (size_t)2 * NEAR_NODES;

	if (low + size >= graph->nodes.count || !starts_before(&nodes[low], node) ||
	    starts_before(&nodes[low + size], node)) {
		low = 0;
		size = graph->nodes.count;
	}
	/* The comparisons are unpredictable, so this binary search is branch-free. */
	for (; size; size /= 2)
		low += (size - size / 2) &
		       (0 - (size_t)starts_before(&nodes[low + size / 2], node));
	return (uint32_t)low;
}

static bool store_nodes(struct graph_encoder *encoder, struct tables *tables)
{
	const struct graph *graph = &encoder->graph;
	const struct node *nodes = graph->nodes.items;
	bool ok = true;

	if (!array_resize(&encoder->anchors, graph->nodes.count))
		return false;
	tables->rows[TABLE_NODES] = (uint32_t)graph->nodes.count;
	for (uint32_t row = 0; row < graph->nodes.count; row++) {
		const struct node *node = &nodes[row];
		bool same_slot = row && node[-1].from_slot == node->from_slot;
		uint32_t anchor = find_anchor(graph, row);
		bool anchored =
			anchor < graph->nodes.count && nodes[anchor].from_slot == node->to_slot;

		encoder->anchors.items[row] = anchor;
		ok &= tables_set(tables, COLUMN_NODE_FROM_SLOT, row, node->from_slot);
		ok &= tables_set(tables, COLUMN_NODE_FROM_STEP, row,
				 node->from - (same_slot ? node[-1].from : 0));
		ok &= tables_set(tables, COLUMN_NODE_TO_SLOT, row,
				 anchored ? 0 : node->to_slot + 1);
		ok &= tables_set(tables, COLUMN_NODE_TO_ANCHOR, row,
				 zigzag((uint64_t)anchor - row));
		ok &= tables_set(tables, COLUMN_NODE_TO_GAP, row,
				 anchored ? nodes[anchor].from - node->to : node->to);
		ok &= tables_set(tables, COLUMN_NODE_DEGREE, row, graph_degree(graph, row + 1));
	}
	return ok;
}

static bool store_arcs(const struct graph_encoder *encoder, struct tables *tables)
{
	const struct graph *graph = &encoder->graph;
	bool ok = true;

	tables->rows[TABLE_ARCS] = (uint32_t)graph->arcs.count;
	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		uint64_t anchor = arc->source ? encoder->anchors.items[arc->source - 1] : 0;
		bool first = row == graph->first_arc.items[arc->source];

		ok &= tables_set(tables, COLUMN_ARC_STEP, row,
				 first ? zigzag(arc->node - anchor) : arc->node - arc[-1].node);
		ok &= tables_set(tables, COLUMN_ARC_STYLE, row, arc->style);
		ok &= tables_set(tables, COLUMN_ARC_COUNT, row, arc->count - 1);
		ok &= tables_set(tables, COLUMN_ARC_MIN_CYCLES, row, arc->min_cycles);
	}
	return ok;
}

static bool store_styles(const struct key_table *styles, struct tables *tables)
{
	const uint64_t *keys = key_table_keys(styles);
	bool ok = true;

	tables->rows[TABLE_STYLES] = styles->count;
	for (size_t row = 0; row < styles->count; row++) {
		ok &= tables_set(tables, COLUMN_STYLE_FLAGS, row, keys[row] & ~BRANCH_CYCLES_MASK);
		ok &= tables_set(tables, COLUMN_STYLE_MARKS, row, PEBT_BRANCH_CYCLES(keys[row]));
	}
	return ok;
}

bool graph_encode(struct graph_encoder *encoder, const struct stack_list *stacks,
		  struct tables *tables)
{
	use_writer_clear(&encoder->uses);

	return !stacks->arcs.count ||
	       (sort_nodes(encoder, stacks->nodes.items, stacks->nodes.count) &&
		sort_arcs(encoder, stacks->arcs.items, stacks->arcs.count) &&
		store_styles(&stacks->styles, tables) && store_nodes(encoder, tables) &&
		store_arcs(encoder, tables));
}

/* Moves the sums to the arcs' rows. */
static bool store_sums(const struct graph_encoder *encoder, enum column column,
		       struct tables *tables)
{
	bool ok = true;

	for (size_t row = 0; row < encoder->arc_numbers.count; row++)
		ok &= tables_set(tables, column, row,
				 encoder->sums.items[encoder->arc_numbers.items[row]]);
	return ok;
}

bool graph_encode_cycle_sums(struct graph_encoder *encoder, const struct stack_list *stacks,
			     struct tables *tables)
{
	const uint32_t *arcs = stacks->entry_arcs.items;
	const uint16_t *cycles = stacks->entry_cycles.items;
	uint64_t *sums;

	if (!array_resize(&encoder->sums, stacks->arcs.count))
		return false;
	sums = encoder->sums.items;
	for (size_t i = 0; i < stacks->arcs.count; i++)
		sums[i] = 0 -
			  (uint64_t)stacks->arcs.items[i].min_cycles * stacks->arcs.items[i].count;
	for (size_t entry = 0, count = stacks->entry_arcs.count; entry < count; entry++)
		sums[arcs[entry]] += cycles[entry];
	return store_sums(encoder, COLUMN_ARC_CYCLES, tables);
}

bool graph_encode_weights(struct graph_encoder *encoder, const struct stack_list *stacks,
			  uint64_t least_period, struct tables *tables)
{
	const uint32_t *arc = stacks->entry_arcs.items;
	uint64_t *sums;

	if (!array_reset(&encoder->sums, stacks->arcs.count))
		return false;
	sums = encoder->sums.items;
	for (size_t row = 0; row < tables->rows[TABLE_SAMPLES]; row++) {
		uint64_t excess = tables_get(tables, COLUMN_PERIOD, row) - least_period;

		for (const uint32_t *end = arc + tables_get(tables, COLUMN_DEPTH, row); arc < end;
		     arc++)
			sums[*arc] += excess;
	}
	return store_sums(encoder, COLUMN_ARC_WEIGHT, tables);
}

bool graph_encode_uses(struct graph_encoder *encoder, const struct stack_list *stacks,
		       struct tables *tables)
{
	array_free(&encoder->order);
	array_free(&encoder->sums);
	return use_writer_pack(&encoder->uses, &encoder->graph, encoder->arc_numbers.items, stacks,
			       tables);
}

void graph_encoder_free(struct graph_encoder *encoder)
{
	graph_free(&encoder->graph);
	array_free(&encoder->sums);
	array_free(&encoder->order);
	array_free(&encoder->node_rows);
	array_free(&encoder->anchors);
	array_free(&encoder->arc_numbers);
	use_writer_free(&encoder->uses);
}
