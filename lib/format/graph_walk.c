/* SPDX-License-Identifier: MIT */
#include "format/graph_walk.h"

#include <limits.h>

#include "base/error.h"
#include "format/graph_cycles.h"

struct progress {
	size_t entry, stack, wide_choice;
};

/* Appends one column of choices, and sets the positions of the arcs that have theirs in it. */
static int add_choices(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
		       int width_log, struct pebt_error *err)
{
	size_t first_bit = 8 * walk->choices.size, bits = 0;
	const uint8_t *packed;
	struct cursor bytes;
	int ret = column_read_bytes(batch->columns, choice_columns[width_log], NULL, &bytes, err);

	if (ret < 0)
		return ret;
	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];

		if (choice_width_log(graph_degree(graph, arc->node + 1)) != width_log)
			continue;
		walk->positions.items[row] = (uint32_t)(first_bit + bits);
		bits += (size_t)arc->count << width_log;
	}
	packed = cursor_bytes(&bytes, (bits + 7) / 8, "the arcs' choices");
	if (packed)
		buffer_put(&walk->choices, packed, (bits + 7) / 8);
	return column_finish(&bytes, choice_columns[width_log], err);
}

static void place_readers(struct graph_walk *walk, const struct graph *graph)
{
	for (size_t place = 0; place < graph->arcs.count; place++) {
		uint32_t row = walk->ranked.items[place];
		const struct arc *arc = &graph->arcs.items[row];
		uint32_t degree = graph_degree(graph, arc->node + 1);
		int width_log = choice_width_log(degree);

		walk->readers.items[place] =
			(struct arc_reader){ walk->positions.items[row], arc->count,
					     graph->first_arc.items[arc->node + 1],
					     degree << CHAR_BIT |
						     (width_log < 0 ? 0 : 1U << width_log) };
	}
}

static int prepare(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
		   struct pebt_error *err)
{
	int ret = batch_load_lengths(batch, COLUMN_DEPTH, batch->summary.entries, err);

	if (ret == 0)
		ret = batch_load(batch, COLUMN_ROOT_CHOICE, err);
	if (ret == 0)
		ret = batch_load(batch, COLUMN_WIDE_CHOICE, err);
	if (ret < 0)
		return ret;
	if (!graph_rank_arcs(graph, &walk->ranked) ||
	    !array_resize(&walk->readers, graph->arcs.count) ||
	    !array_reset(&walk->positions, graph->arcs.count) ||
	    !array_resize(&walk->entry_arcs, (size_t)batch->summary.entries))
		return error_no_memory(err);
	/* An arc with no choices reads none of the bits of this byte. */
	buffer_clear(&walk->choices);
	buffer_put_le(&walk->choices, 0, 1);
	for (int width_log = 0; width_log < CHOICE_WIDTHS && ret == 0; width_log++)
		ret = add_choices(walk, graph, batch, width_log, err);
	place_readers(walk, graph);
	return ret == 0 && walk->choices.failed ? error_no_memory(err) : ret;
}

/* False if the stack leaves the graph, or uses an arc more often than its count allows. */
static bool walk_stack(struct graph_walk *walk, uint32_t root_degree, const struct batch *batch,
		       size_t depth, struct progress *at)
{
	uint64_t choice = batch_get(batch, COLUMN_ROOT_CHOICE, at->stack++);
	uint32_t *entry = &walk->entry_arcs.items[at->entry], *end = entry + depth;
	uint32_t first = 0, degree = root_degree;

	at->entry += depth;
	while (choice < degree) {
		struct arc_reader *stored = &walk->readers.items[first + choice], reader = *stored;
		unsigned width = (uint8_t)reader.degree_and_width;

		if (UNLIKELY(!reader.left))
			break;
		stored->left--;
		stored->bit += width;
		*entry++ = walk->ranked.items[first + choice];
		if (entry == end)
			break;
		first = reader.first_successor;
		degree = reader.degree_and_width >> CHAR_BIT;
		choice = UNLIKELY(degree > MAX_NARROW_DEGREE)
				 ? batch_get(batch, COLUMN_WIDE_CHOICE, at->wide_choice++)
				 : (unsigned)walk->choices.data[reader.bit / 8] >> reader.bit % 8 &
					   ((1U << width) - 1);
	}
	return entry == end;
}

int graph_walk(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
	       struct pebt_error *err)
{
	const u64_array *depths = &batch->tables.columns[COLUMN_DEPTH];
	struct progress at = { 0 };
	int ret = prepare(walk, graph, batch, err);

	if (ret < 0)
		return ret;
	for (size_t row = 0; row < depths->count; row++)
		if (depths->items[row] &&
		    !walk_stack(walk, graph_degree(graph, 0), batch, depths->items[row], &at))
			return error_set(err, PEBT_ECORRUPT,
					 "the stack of sample %zu does not fit the graph", row);
	if (at.stack != batch_rows(batch, TABLE_STACKS) ||
	    at.wide_choice != batch_rows(batch, TABLE_WIDE_CHOICES))
		return error_set(err, PEBT_ECORRUPT, "the stacks do not use all of the choices");
	return 0;
}

/* In a pass of its own, no load depends on the one before, so their cache misses overlap. */
int graph_walk_cycles(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
		      struct pebt_error *err)
{
	size_t entries = walk->entry_arcs.count;
	uint32_t *positions = walk->positions.items, position = 0;
	int ret;

	if (!array_resize(&walk->cycles, entries) || !array_resize(&walk->entry_cycles, entries))
		return error_no_memory(err);
	ret = graph_unpack_cycles(graph, batch, walk->cycles.items, err);
	for (size_t row = 0; row < graph->arcs.count; position += graph->arcs.items[row++].count)
		positions[row] = position;
	for (size_t entry = 0; entry < entries && ret == 0; entry++)
		walk->entry_cycles.items[entry] =
			walk->cycles.items[positions[walk->entry_arcs.items[entry]]++];
	return ret;
}

void graph_walk_free(struct graph_walk *walk)
{
	array_free(&walk->entry_arcs);
	array_free(&walk->entry_cycles);
	array_free(&walk->ranked);
	array_free(&walk->readers);
	array_free(&walk->positions);
	buffer_free(&walk->choices);
	array_free(&walk->cycles);
}
