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

static struct arc arc_from_key(uint64_t key)
{
	return (struct arc){ .source = (uint32_t)(key >> (STYLE_BITS + NODE_BITS)),
			     .node = (key >> STYLE_BITS) % (1 << NODE_BITS),
			     .style = (uint16_t)key };
}

/*
 * While arcs are counted, each one's tally is packed into one word. A zero word has
 * seen no cycles.
 */
enum {
	COUNT_SHIFT = 24, /* below it is the arc's number in order of appearance */
	/* The least cycles, inverted, so that the greater of two words has the fewer cycles. */
	INVERTED_CYCLES_SHIFT = 48,
};

static uint32_t field_of(uint64_t tally, unsigned shift)
{
	return (tally >> shift) % (1 << COUNT_SHIFT);
}

/*
 * Counts at most KEY_GROUP_SIZE entries of a stack. `*source` is the first entry's source, and is
 * advanced past the last.
 */
static bool count_entries(struct word_map *arcs, struct stack_entry *entries, size_t count,
			  uint32_t *source)
{
	const uint64_t below_cycles = (UINT64_C(1) << INVERTED_CYCLES_SHIFT) - 1;
	uint64_t keys[KEY_GROUP_SIZE];
	uint32_t homes[KEY_GROUP_SIZE];
	struct word_map map;

	if (!word_map_reserve(arcs, 1, count))
		return false;
	map = *arcs; /* a local copy stays in registers */
	for (size_t i = 0; i < count; i++) {
		keys[i] = arc_key(*source, entries[i].node, entries[i].style);
		homes[i] = word_map_home(&map, &keys[i], 1);
		*source = entries[i].node + 1;
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t number = map.used, *value = word_map_value(&map, &keys[i], 1, homes[i]);
		uint64_t tally = (*value ? *value : number) + (1 << COUNT_SHIFT);

		*value = max_u64(tally, (tally & below_cycles) | ~(uint64_t)entries[i].cycles
									 << INVERTED_CYCLES_SHIFT);
		entries[i].node = field_of(tally, 0);
	}
	arcs->used = map.used;
	return true;
}

static bool count_arcs(struct word_map *arcs, struct stack_entry *entry, const u64_array *depths)
{
	word_map_clear(arcs, 1);
	for (size_t row = 0; row < depths->count; entry += depths->items[row++]) {
		size_t depth = depths->items[row];
		uint32_t source = 0;

		for (size_t done = 0; done < depth; done += KEY_GROUP_SIZE)
			if (!count_entries(arcs, &entry[done],
					   min_u64(depth - done, KEY_GROUP_SIZE), &source))
				return false;
	}
	return true;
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

/* Lists the arcs with their tallies, sorted by their keys in the sorted graph. */
static bool order_arcs(struct graph_encoder *encoder)
{
	const uint32_t *node_rows = encoder->node_rows.items;
	sort_list *order = &encoder->order;
	size_t count = 0;

	if (!array_resize(order, encoder->arcs_met.used + 1))
		return false;
	for (size_t at = 0; at < encoder->arcs_met.slot_count; at++) {
		const uint64_t *slot = word_map_slot(&encoder->arcs_met, 1, at);

		order->items[count] = (struct sort_item){ .key = slot[0], .value = slot[1] };
		count += slot[1] != 0;
	}
	order->count = count;
	array_each (item, order) {
		struct arc arc = arc_from_key(item->key);

		item->key = arc_key(arc.source ? node_rows[arc.source - 1] + 1 : 0,
				    node_rows[arc.node], arc.style);
	}
	return sort_items(order->items, count);
}

static bool sort_arcs(struct graph_encoder *encoder)
{
	struct graph *graph = &encoder->graph;
	size_t count = encoder->arcs_met.used;

	if (!order_arcs(encoder) || !array_resize(&graph->arcs, count) ||
	    !array_resize(&encoder->arc_numbers, count) ||
	    !array_reset(&graph->first_arc, graph->nodes.count + 2))
		return false;
	for (size_t row = 0; row < count; row++) {
		uint64_t tally = encoder->order.items[row].value;
		struct arc *arc = &graph->arcs.items[row];

		*arc = arc_from_key(encoder->order.items[row].key);
		arc->count = field_of(tally, COUNT_SHIFT);
		arc->min_cycles = (uint16_t)(~tally >> INVERTED_CYCLES_SHIFT);
		encoder->arc_numbers.items[row] = field_of(tally, 0);
		graph->first_arc.items[arc->source + 1]++;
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

bool graph_encode(struct graph_encoder *encoder, struct stack_list *stacks, struct tables *tables)
{
	struct stack_entry *entries = stacks->entries.items;

	use_writer_clear(&encoder->uses);
	return !stacks->entries.count ||
	       (count_arcs(&encoder->arcs_met, entries, &tables->columns[COLUMN_DEPTH]) &&
		sort_nodes(encoder, stacks->nodes.items, stacks->nodes.count) &&
		sort_arcs(encoder) && store_styles(&stacks->styles, tables) &&
		store_nodes(encoder, tables) && store_arcs(encoder, tables) &&
		use_writer_pack(&encoder->uses, &encoder->graph, encoder->arc_numbers.items,
				entries, tables));
}

void graph_encoder_free(struct graph_encoder *encoder)
{
	graph_free(&encoder->graph);
	word_map_free(&encoder->arcs_met);
	array_free(&encoder->order);
	array_free(&encoder->node_rows);
	array_free(&encoder->anchors);
	array_free(&encoder->arc_numbers);
	use_writer_free(&encoder->uses);
}
