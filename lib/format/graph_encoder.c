/* SPDX-License-Identifier: MIT */
#include "format/graph_encoder.h"

/* An arc's key packs three numbers, the first being its source. It sorts as arcs are stored. */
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

static bool count_stack(struct graph_encoder *encoder, struct stack_entry *entry, size_t depth)
{
	uint32_t source = 0;

	for (; depth; depth--, entry++) {
		uint64_t key[1] = { arc_key(source, entry->node, entry->style) };
		uint32_t arc = key_table_add(&encoder->arc_keys, &key);
		struct arc_writer *writer;

		if (UNLIKELY(arc >= encoder->writers.count) &&
		    (arc == KEY_NONE ||
		     !array_append(&encoder->writers,
				   (struct arc_writer){ .min_cycles = UINT16_MAX })))
			return false;
		writer = &encoder->writers.items[arc];
		writer->count++;
		writer->min_cycles = (uint16_t)min_u64(writer->min_cycles, entry->cycles);
		source = entry->node + 1;
		entry->node = arc;
	}
	return true;
}

static bool count_arcs(struct graph_encoder *encoder, struct stack_entry *entry,
		       const u64_array *depths)
{
	key_table_clear(&encoder->arc_keys);
	encoder->writers.count = 0;
	for (size_t row = 0; row < depths->count; entry += depths->items[row++])
		if (!count_stack(encoder, entry, depths->items[row]))
			return false;
	return true;
}

static bool sort_nodes(struct graph_encoder *encoder, const struct key_table *nodes)
{
	const struct node_key *keys = key_table_keys(nodes);
	size_t count = nodes->count;
	struct sort_item *order;

	if (!array_resize(&encoder->order, count) || !array_resize(&encoder->node_rows, count) ||
	    !array_resize(&encoder->graph.nodes, count))
		return false;
	order = encoder->order.items;
	for (size_t i = 0; i < count; i++)
		order[i].value = i;
	for (int pass = 0; pass < 4; pass++) {
		for (size_t i = 0; i < count; i++) {
			const struct node_key *key = &keys[order[i].value];
			const uint64_t minor_to_major[] = { key->to, (uint32_t)key->slots,
							    key->from, key->slots >> 32 };

			order[i].key = minor_to_major[pass];
		}
		if (!sort_items(order, count))
			return false;
	}
	for (uint32_t row = 0; row < count; row++) {
		const struct node_key *key = &keys[order[row].value];

		encoder->node_rows.items[order[row].value] = row;
		encoder->graph.nodes.items[row] =
			(struct node){ key->from, key->to, (uint32_t)(key->slots >> 32),
				       (uint32_t)key->slots };
	}
	return true;
}

/* Leaves in `order`, for each arc's row, the number that it was met under. */
static bool sort_arcs(struct graph_encoder *encoder)
{
	const uint64_t *keys = key_table_keys(&encoder->arc_keys);
	const uint32_t *node_rows = encoder->node_rows.items;
	struct graph *graph = &encoder->graph;
	size_t count = encoder->writers.count;

	if (!array_resize(&encoder->order, count) || !array_resize(&graph->arcs, count) ||
	    !array_reset(&graph->first_arc, graph->nodes.count + 2))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct arc arc = arc_from_key(keys[i]);
		uint32_t source = arc.source ? node_rows[arc.source - 1] + 1 : 0;

		encoder->order.items[i] =
			(struct sort_item){ arc_key(source, node_rows[arc.node], arc.style), i };
	}
	if (!sort_items(encoder->order.items, count))
		return false;
	for (size_t row = 0; row < count; row++) {
		const struct arc_writer *writer =
			&encoder->writers.items[encoder->order.items[row].value];
		struct arc *arc = &graph->arcs.items[row];

		*arc = arc_from_key(encoder->order.items[row].key);
		arc->count = writer->count;
		arc->min_cycles = writer->min_cycles;
		graph->first_arc.items[arc->source + 1]++;
	}
	for (size_t source = 1; source < graph->first_arc.count; source++)
		graph->first_arc.items[source] += graph->first_arc.items[source - 1];
	return true;
}

/* The first node whose source is at or past a target: the next branch that the code comes to. */
static uint32_t find_anchor(const struct graph *graph, const struct node *node)
{
	size_t low = 0, high = graph->nodes.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct node *other = &graph->nodes.items[middle];

		if (other->from_slot != node->to_slot ? other->from_slot < node->to_slot
						      : other->from < node->to)
			low = middle + 1;
		else
			high = middle;
	}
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
		uint32_t anchor = find_anchor(graph, node);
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

static bool place_writers(struct graph_encoder *encoder)
{
	const struct graph *graph = &encoder->graph;
	const struct sort_item *order = encoder->order.items;
	uint32_t position = 0;

	if (!graph_rank_arcs(graph, &encoder->ranked))
		return false;
	for (uint32_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		struct arc_writer *writer = &encoder->writers.items[order[row].value];

		writer->position = position;
		writer->wide = graph_degree(graph, arc->node + 1) > MAX_NARROW_DEGREE;
		position += arc->count;
		encoder->writers.items[order[encoder->ranked.items[row]].value].choice =
			row - graph->first_arc.items[arc->source];
	}
	return array_resize(&encoder->grouped_choices, position) &&
	       array_resize(&encoder->grouped_cycles, position);
}

static bool append_row(struct tables *tables, enum column column, uint64_t value)
{
	return tables_set(tables, column, tables->rows[column_specs[column].table]++, value);
}

static bool group_stack(struct graph_encoder *encoder, const struct stack_entry *entry,
			size_t depth, struct tables *tables)
{
	struct arc_writer *writers = encoder->writers.items;
	uint8_t *choices = encoder->grouped_choices.items;
	uint16_t *cycles = encoder->grouped_cycles.items;
	bool ok = append_row(tables, COLUMN_ROOT_CHOICE, writers[entry->node].choice);

	for (; depth; depth--, entry++) {
		struct arc_writer *writer = &writers[entry->node];
		uint32_t choice = depth > 1 ? writers[entry[1].node].choice : 0;
		uint32_t position = writer->position++;

		choices[position] = (uint8_t)choice;
		cycles[position] = entry->cycles;
		if (UNLIKELY(writer->wide) && depth > 1)
			ok &= append_row(tables, COLUMN_WIDE_CHOICE, choice);
	}
	return ok;
}

/* `used` counts the bits in `out`. */
static void pack_choices(const uint8_t *choices, size_t count, unsigned width, struct buffer *out,
			 size_t *used)
{
	size_t bit = *used, end = bit + count * width;
	unsigned pending;
	uint8_t *bytes;

	if (!buffer_extend(out, (end + 7) / 8 - out->size))
		return;
	bytes = out->data;
	pending = bit % 8 ? bytes[bit / 8] : 0;
	for (size_t i = 0; i < count; i++, bit += width) {
		pending = (bit % 8 ? pending : 0) | (unsigned)choices[i] << bit % 8;
		bytes[bit / 8] = (uint8_t)pending;
	}
	*used = end;
}

static bool pack_cycles(const uint16_t *cycles, const struct arc *arc, struct buffer *out,
			struct tables *tables)
{
	uint8_t *bytes = buffer_extend(out, arc->count);
	unsigned least = arc->min_cycles;
	bool ok = bytes;

	for (size_t i = 0, count = arc->count; ok && i < count; i++) {
		unsigned excess = cycles[i] - least;

		bytes[i] = (uint8_t)min_u64(excess, CYCLES_ESCAPE);
		if (UNLIKELY(excess >= CYCLES_ESCAPE))
			ok = append_row(tables, COLUMN_LONG_CYCLES, excess - CYCLES_ESCAPE);
	}
	return ok;
}

static bool pack_groups(struct graph_encoder *encoder, struct tables *tables)
{
	const struct graph *graph = &encoder->graph;
	size_t used_bits[CHOICE_WIDTHS] = { 0 };
	size_t position = 0;

	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		int width_log = choice_width_log(graph_degree(graph, arc->node + 1));

		if (width_log >= 0)
			pack_choices(&encoder->grouped_choices.items[position], arc->count,
				     1U << width_log, &encoder->choices[width_log],
				     &used_bits[width_log]);
		if (arc->min_cycles && !pack_cycles(&encoder->grouped_cycles.items[position], arc,
						    &encoder->cycles, tables))
			return false;
		position += arc->count;
	}
	return true;
}

bool graph_encode(struct graph_encoder *encoder, struct stack_list *stacks, struct tables *tables)
{
	const u64_array *depths = &tables->columns[COLUMN_DEPTH];
	const struct stack_entry *entry = stacks->entries.items;

	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_clear(&encoder->choices[i]);
	buffer_clear(&encoder->cycles);
	if (!stacks->entries.count)
		return true;
	if (!count_arcs(encoder, stacks->entries.items, depths) ||
	    !sort_nodes(encoder, &stacks->nodes) || !sort_arcs(encoder) ||
	    !store_styles(&stacks->styles, tables) || !store_nodes(encoder, tables) ||
	    !store_arcs(encoder, tables) || !place_writers(encoder))
		return false;
	for (size_t row = 0; row < depths->count; entry += depths->items[row++])
		if (depths->items[row] && !group_stack(encoder, entry, depths->items[row], tables))
			return false;
	return pack_groups(encoder, tables);
}

void graph_encoder_free(struct graph_encoder *encoder)
{
	graph_free(&encoder->graph);
	key_table_free(&encoder->arc_keys);
	array_free(&encoder->writers);
	array_free(&encoder->order);
	array_free(&encoder->node_rows);
	array_free(&encoder->anchors);
	array_free(&encoder->ranked);
	array_free(&encoder->grouped_choices);
	array_free(&encoder->grouped_cycles);
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_free(&encoder->choices[i]);
	buffer_free(&encoder->cycles);
}
