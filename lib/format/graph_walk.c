/* SPDX-License-Identifier: MIT */
#include "format/graph_walk.h"

#include <inttypes.h>
#include <limits.h>

#include "base/error.h"
#include "format/batch.h"
#include "format/graph_cycles.h"

struct progress {
	size_t stack, wide_choice;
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
	if (packed && bits % 8 && packed[bits / 8] >> bits % 8)
		cursor_reject(&bytes, "the last byte", "is not filled with zeros");
	return column_finish(&bytes, choice_columns[width_log], err);
}

static void place_readers(struct graph_walk *walk, const struct graph *graph)
{
	for (size_t rank = 0; rank < graph->arcs.count; rank++) {
		uint32_t row = walk->ranked.items[rank];
		const struct arc *arc = &graph->arcs.items[row];
		uint32_t degree = graph_degree(graph, arc->node + 1);
		int width_log = choice_width_log(degree);

		walk->ranks.items[row] = (uint32_t)rank;
		walk->readers.items[rank] =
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
	    !array_resize(&walk->ranks, graph->arcs.count) ||
	    !array_reset(&walk->positions, graph->arcs.count) ||
	    !array_resize(&walk->entry_ranks, (size_t)batch->summary.entries))
		return error_no_memory(err);
	/* An arc with no choices reads none of the bits of this byte. */
	buffer_clear(&walk->choices);
	buffer_put_le(&walk->choices, 0, 1);
	for (int width_log = 0; width_log < CHOICE_WIDTHS && ret == 0; width_log++)
		ret = add_choices(walk, graph, batch, width_log, err);
	place_readers(walk, graph);
	return ret == 0 && walk->choices.failed ? error_no_memory(err) : ret;
}

/* Where a stack has got to. */
struct lane {
	uint32_t first, degree; /* the arcs that it may take next */
	uint32_t choice;
};

/* False if the stack leaves the graph, or uses an arc more often than its count allows. */
static ALWAYS_INLINE bool take_step(struct arc_reader *readers, const uint8_t *choices,
				    struct lane *lane, uint32_t *entry)
{
	uint32_t rank = lane->first + lane->choice;
	struct arc_reader reader;
	unsigned width;

	if (UNLIKELY(lane->choice >= lane->degree))
		return false;
	reader = readers[rank];
	if (UNLIKELY(!reader.left))
		return false;
	width = (uint8_t)reader.degree_and_width;
	readers[rank].bit = reader.bit + width;
	readers[rank].left = reader.left - 1;
	*entry = rank;
	*lane = (struct lane){ reader.first_successor, reader.degree_and_width >> CHAR_BIT,
			       (unsigned)choices[reader.bit / 8] >> reader.bit % 8 &
				       ((1U << width) - 1) };
	return true;
}

static uint32_t stored_choice(const struct batch *batch, enum column column, size_t *row)
{
	return (uint32_t)min_u64(batch_get(batch, column, (*row)++), UINT32_MAX);
}

/* Each step of a stack waits for two cache misses, but the steps of different stacks overlap. */
static bool walk_squad(struct graph_walk *walk, const struct squad *squad, uint32_t root_degree,
		       const struct batch *batch, struct progress *at)
{
	struct arc_reader *readers = walk->readers.items;
	const uint8_t *choices = walk->choices.data;
	uint32_t *entries = walk->entry_ranks.items;
	struct lane lanes[SQUAD_SIZE];
	size_t count = squad->count;

	for (size_t i = 0; i < count; i++)
		lanes[i] = (struct lane){ 0, root_degree,
					  stored_choice(batch, COLUMN_ROOT_CHOICE, &at->stack) };
	for (uint32_t age = 0; age < squad->greatest_depth; age++) {
		for (size_t i = 0; i < count; i++) {
			struct lane *lane = &lanes[i];

			if (UNLIKELY(age >= squad->depths[i]))
				continue;
			if (!take_step(readers, choices, lane, &entries[squad->firsts[i] + age]))
				return false;
			if (UNLIKELY(lane->degree > MAX_NARROW_DEGREE) &&
			    age + 1 < squad->depths[i])
				lane->choice =
					stored_choice(batch, COLUMN_WIDE_CHOICE, &at->wide_choice);
			__builtin_prefetch(&readers[lane->first + lane->choice]);
		}
	}
	return true;
}

int graph_walk(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
	       struct pebt_error *err)
{
	struct progress at = { 0 };
	int ret = prepare(walk, graph, batch, err);

	if (ret < 0)
		return ret;
	for (struct squad squad = { 0 }; squad_next(&squad, &batch->tables.columns[COLUMN_DEPTH]);)
		if (!walk_squad(walk, &squad, graph_degree(graph, 0), batch, &at))
			return error_set(err, PEBT_ECORRUPT,
					 "a stack from sample %" PRIu32
					 " on does not fit the graph",
					 squad.rows[0]);
	if (at.stack != batch_rows(batch, TABLE_STACKS) ||
	    at.wide_choice != batch_rows(batch, TABLE_WIDE_CHOICES))
		return error_set(err, PEBT_ECORRUPT, "the stacks do not use all of the choices");
	return 0;
}

static void deal_cycles(struct graph_walk *walk, const struct squad *squad)
{
	const uint32_t *ranks = walk->entry_ranks.items;
	const uint16_t *uses = walk->cycles.items;
	uint32_t *positions = walk->positions.items;
	uint16_t *cycles = walk->entry_cycles.items;

	for (uint32_t age = 0; age < squad->greatest_depth; age++) {
		for (size_t i = 0; i < squad->count; i++) {
			uint32_t entry = squad->firsts[i] + age;

			if (!UNLIKELY(age >= squad->depths[i]))
				cycles[entry] = uses[positions[ranks[entry]]++];
		}
	}
}

int graph_walk_cycles(struct graph_walk *walk, const struct graph *graph, struct batch *batch,
		      struct pebt_error *err)
{
	size_t entries = walk->entry_ranks.count;
	uint32_t position = 0;
	int ret;

	if (!array_resize(&walk->cycles, entries) || !array_resize(&walk->entry_cycles, entries))
		return error_no_memory(err);
	ret = graph_unpack_cycles(graph, batch, walk->cycles.items, err);
	for (size_t row = 0; row < graph->arcs.count; position += graph->arcs.items[row++].count)
		walk->positions.items[walk->ranks.items[row]] = position;
	for (struct squad squad = { 0 };
	     ret == 0 && squad_next(&squad, &batch->tables.columns[COLUMN_DEPTH]);)
		deal_cycles(walk, &squad);
	return ret;
}

void graph_walk_free(struct graph_walk *walk)
{
	array_free(&walk->entry_ranks);
	array_free(&walk->entry_cycles);
	array_free(&walk->ranked);
	array_free(&walk->ranks);
	array_free(&walk->readers);
	array_free(&walk->positions);
	buffer_free(&walk->choices);
	array_free(&walk->cycles);
}
