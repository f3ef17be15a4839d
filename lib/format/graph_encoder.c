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

/* Takes at most KEY_GROUP_SIZE entries of a stack. `source` is that of the first, and moves on. */
static bool count_entries(struct graph_encoder *encoder, struct stack_entry *entries, size_t count,
			  uint32_t *source)
{
	uint64_t keys[KEY_GROUP_SIZE];
	uint32_t arcs[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++) {
		keys[i] = arc_key(*source, entries[i].node, entries[i].style);
		*source = entries[i].node + 1;
	}
	if (!key_table_add_group(&encoder->arc_keys, keys, count, arcs) ||
	    !array_extend(&encoder->writers, encoder->arc_keys.count))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct arc_writer *writer = &encoder->writers.items[arcs[i]];

		/* So that a new, zeroed writer needs no case of its own. */
		writer->inverted_min_cycles = (uint16_t)max_u64(writer->inverted_min_cycles,
								(uint16_t)~entries[i].cycles);
		writer->count++;
		entries[i].node = arcs[i];
	}
	return true;
}

static bool count_stack(struct graph_encoder *encoder, struct stack_entry *entries, size_t depth)
{
	uint32_t source = 0;

	for (size_t done = 0; done < depth; done += KEY_GROUP_SIZE)
		if (!count_entries(encoder, &entries[done], min_u64(depth - done, KEY_GROUP_SIZE),
				   &source))
			return false;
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
		arc->min_cycles = (uint16_t)~writer->inverted_min_cycles;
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
	return array_resize(&encoder->uses, position);
}

static bool append_row(struct tables *tables, enum column column, uint64_t value)
{
	return tables_set(tables, column, tables->rows[column_specs[column].table]++, value);
}

/* The stacks of a squad take their uses in turn, so that a reader can walk them side by side. */
static bool group_squad(struct graph_encoder *encoder, const struct squad *squad,
			const struct stack_entry *entries, struct tables *tables)
{
	struct arc_writer *writers = encoder->writers.items;
	struct arc_use *uses = encoder->uses.items;
	bool ok = true;

	for (size_t i = 0; i < squad->count; i++)
		ok &= append_row(tables, COLUMN_ROOT_CHOICE,
				 writers[entries[squad->firsts[i]].node].choice);
	for (uint32_t age = 0; age < squad->greatest_depth; age++) {
		for (size_t i = 0; i < squad->count; i++) {
			bool goes_on = age + 1 < squad->depths[i];
			const struct stack_entry *entry;
			struct arc_writer *writer;
			uint32_t choice;

			if (age >= squad->depths[i])
				continue;
			entry = &entries[squad->firsts[i] + age];
			writer = &writers[entry->node];
			choice = goes_on ? writers[entry[1].node].choice : 0;
			uses[writer->position++] =
				(struct arc_use){ entry->cycles, (uint16_t)choice };
			if (UNLIKELY(writer->wide) && goes_on)
				ok &= append_row(tables, COLUMN_WIDE_CHOICE, choice);
		}
	}
	return ok;
}

struct bit_writer {
	struct buffer *bytes;
	uint64_t pending;
	unsigned used;
};

static void pack_choices(const struct arc_use *uses, size_t count, unsigned width,
			 struct bit_writer *out)
{
	uint64_t pending = out->pending;
	unsigned used = out->used;

	for (size_t i = 0; i < count; i++) {
		pending |= (uint64_t)uses[i].choice << used;
		used += width;
		if (used == 64) {
			buffer_put_le(out->bytes, pending, sizeof(pending));
			pending = used = 0;
		}
	}
	out->pending = pending;
	out->used = used;
}

static bool pack_cycles(const struct arc_use *uses, const struct arc *arc, struct buffer *out,
			struct tables *tables)
{
	uint8_t *bytes = buffer_extend(out, arc->count);
	unsigned least = arc->min_cycles;
	bool ok = true;

	if (!bytes)
		return false;
	for (size_t i = 0, count = arc->count; i < count; i++) {
		unsigned excess = uses[i].cycles - least;

		if (UNLIKELY(excess >= CYCLES_ESCAPE)) {
			ok &= append_row(tables, COLUMN_LONG_CYCLES, excess - CYCLES_ESCAPE);
			excess = CYCLES_ESCAPE;
		}
		bytes[i] = (uint8_t)excess;
	}
	return ok;
}

static bool pack_groups(struct graph_encoder *encoder, struct tables *tables)
{
	const struct graph *graph = &encoder->graph;
	const struct arc_use *uses = encoder->uses.items;
	struct bit_writer choices[CHOICE_WIDTHS];

	for (int i = 0; i < CHOICE_WIDTHS; i++)
		choices[i] = (struct bit_writer){ .bytes = &encoder->choices[i] };
	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		int width_log = choice_width_log(graph_degree(graph, arc->node + 1));

		if (width_log >= 0)
			pack_choices(uses, arc->count, 1U << width_log, &choices[width_log]);
		if (arc->min_cycles && !pack_cycles(uses, arc, &encoder->cycles, tables))
			return false;
		uses += arc->count;
	}
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_put_le(choices[i].bytes, choices[i].pending, (choices[i].used + 7) / 8);
	return true;
}

bool graph_encode(struct graph_encoder *encoder, struct stack_list *stacks, struct tables *tables)
{
	const u64_array *depths = &tables->columns[COLUMN_DEPTH];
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
	for (struct squad squad = { 0 }; squad_next(&squad, depths);)
		if (!group_squad(encoder, &squad, stacks->entries.items, tables))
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
	array_free(&encoder->uses);
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_free(&encoder->choices[i]);
	buffer_free(&encoder->cycles);
}
