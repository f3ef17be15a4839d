/* SPDX-License-Identifier: MIT */
#include "format/stacks/graph_walk.h"

#include <inttypes.h>
#include <limits.h>

#include "base/error.h"
#include "format/stacks/graph_cycles.h"

struct progress {
	size_t stack, wide_choice;
};

/*
 * Sets up the arcs' readers. At this stage each bit offset is relative to the column that holds the
 * arc's choices.
 */
static void place_readers(struct graph_walk *walk, const struct graph *graph,
			  uint32_t bits_by_width[MAX_WIDTH + 1])
{
	uint32_t use = 0;

	for (size_t rank = 0; rank < graph->arcs.count; rank++)
		walk->ranks.items[walk->ranked.items[rank]] = (uint32_t)rank;
	for (size_t row = 0; row < graph->arcs.count; use += graph->arcs.items[row++].count) {
		uint32_t source = graph->arcs.items[row].node + 1,
			 degree = graph_degree(graph, source), width = choice_width(degree);

		walk->readers.items[walk->ranks.items[row]] =
			(struct arc_reader){ .use = use,
					     .bit_offset = bits_by_width[width] - use * width,
					     .first_successor = graph->first_arc.items[source],
					     .degree_and_width = degree << CHAR_BIT | width };
		bits_by_width[width] += graph->arcs.items[row].count * width;
	}
}

static int add_choices(struct graph_walk *walk, struct table_reader *stored, const char *column,
		       size_t bits, struct pebt_error *err)
{
	const uint8_t *packed;
	struct cursor bytes;
	int ret = column_read_bytes(stored->columns, column, NULL, &bytes, err);

	if (ret < 0)
		return ret;
	packed = cursor_bytes(&bytes, (bits + 7) / 8, "the arcs' choices");
	if (packed)
		buffer_put(&walk->choices, packed, (bits + 7) / 8);
	if (packed && bits % 8 && packed[bits / 8] >> bits % 8)
		cursor_reject(&bytes, "the last byte", "is not filled with zeros");
	return column_finish(&bytes, column, err);
}

static int load_choices(struct graph_walk *walk, const struct graph *graph,
			struct table_reader *stored, struct pebt_error *err)
{
	uint32_t bits_by_width[MAX_WIDTH + 1] = { 0 }, starts[MAX_WIDTH + 1] = { 0 };
	int ret = 0;

	place_readers(walk, graph, bits_by_width);
	/* A dummy byte for arcs with no choices, which read zero bits of it. */
	buffer_clear(&walk->choices);
	buffer_put_le(&walk->choices, 0, 1);
	for (unsigned i = 0; i < CHOICE_WIDTHS && ret == 0; i++) {
		starts[1U << i] = 8 * (uint32_t)walk->choices.size;
		ret = add_choices(walk, stored, choice_columns[i], bits_by_width[1U << i], err);
	}
	array_each (reader, &walk->readers)
		reader->bit_offset += starts[(uint8_t)reader->degree_and_width];
	return ret == 0 && walk->choices.failed ? error_no_memory(err) : ret;
}

static bool uses_add_up(const struct graph_walk *walk, const struct graph *graph)
{
	uint32_t end = 0, difference = 0;

	for (size_t row = 0; row < graph->arcs.count; row++) {
		end += graph->arcs.items[row].count;
		difference |= walk->readers.items[walk->ranks.items[row]].use ^ end;
	}
	return !difference;
}

static int prepare(struct graph_walk *walk, const struct graph *graph, struct table_reader *stored,
		   struct pebt_error *err)
{
	int ret = table_reader_load_lengths(stored, COLUMN_DEPTH, stored->entries, err);

	if (ret == 0)
		ret = table_reader_load(stored, COLUMN_ROOT_CHOICE, err);
	if (ret == 0)
		ret = table_reader_load(stored, COLUMN_WIDE_CHOICE, err);
	if (ret < 0)
		return ret;
	if (!graph_rank_arcs(graph, &walk->ranked) ||
	    !array_resize(&walk->readers, graph->arcs.count) ||
	    !array_resize(&walk->ranks, graph->arcs.count) ||
	    !array_resize(&walk->entry_ranks, (size_t)stored->entries))
		return error_no_memory(err);
	return load_choices(walk, graph, stored, err);
}

/* The state of the walk through one stack. */
struct lane {
	uint32_t entry, end;
	uint32_t rank; /* of the arc that it takes next, or of the first that it may choose from */
	uint32_t bit;  /* of that choice */
	uint32_t degree_and_width;
};

/* The walk's arrays, where the compiler can keep them in registers. */
struct walker {
	struct arc_reader *readers;
	const uint8_t *choices;
	uint32_t last_bit;
	uint32_t *ranks, *uses; /* if the uses are not wanted, the ranks are written over them */
	/* The distance from an entry to one in the next group, for prefetching. */
	size_t lead;
};

/*
 * In a corrupt chunk an arc may be used too often, and read other arcs' choices. uses_add_up()
 * detects that afterwards.
 */
static ALWAYS_INLINE void take_arc(const struct walker *walker, struct lane *lane)
{
	struct arc_reader reader = walker->readers[lane->rank];
	uint32_t bit = reader.use * (uint8_t)reader.degree_and_width + reader.bit_offset;

	walker->readers[lane->rank].use = reader.use + 1;
	__builtin_prefetch(&walker->uses[lane->entry] + walker->lead, 1);
	__builtin_prefetch(&walker->ranks[lane->entry] + walker->lead, 1);
	walker->uses[lane->entry] = reader.use;
	walker->ranks[lane->entry++] = lane->rank;
	lane->rank = reader.first_successor;
	lane->bit = bit < walker->last_bit ? bit : walker->last_bit;
	lane->degree_and_width = reader.degree_and_width;
	__builtin_prefetch(&walker->choices[lane->bit / 8]);
}

static uint32_t stored_choice(const struct table_reader *stored, enum column column, size_t *row)
{
	return (uint32_t)min_u64(table_reader_get(stored, column, (*row)++), UINT32_MAX);
}

/* False if the stack leaves the graph. */
static ALWAYS_INLINE bool choose_arc(const struct walker *walker, struct lane *lane,
				     const struct table_reader *stored, struct progress *at)
{
	uint32_t degree = lane->degree_and_width >> CHAR_BIT;
	uint32_t choice = (uint32_t)walker->choices[lane->bit / 8] >> lane->bit % 8 &
			  ((1U << (uint8_t)lane->degree_and_width) - 1);

	if (UNLIKELY(degree > MAX_NARROW_DEGREE))
		choice = stored_choice(stored, COLUMN_WIDE_CHOICE, &at->wide_choice);
	if (UNLIKELY(choice >= degree))
		return false;
	lane->rank += choice;
	__builtin_prefetch(&walker->readers[lane->rank]);
	return true;
}

/*
 * Walks a group's stacks in parallel. Each step has two cache misses, for an arc and a choice, and
 * those of different stacks overlap.
 */
static bool walk_stack_group(struct graph_walk *walk, const struct stack_group *stack_group,
			     uint32_t root_degree, const struct table_reader *stored,
			     struct progress *at)
{
	const struct walker walker = {
		.readers = walk->readers.items,
		.choices = walk->choices.data,
		.last_bit = (uint32_t)walk->choices.size * 8 - 1,
		.ranks = walk->entry_ranks.items,
		.uses = walk->entry_uses.count ? walk->entry_uses.items : walk->entry_ranks.items,
		.lead = min_u64(stack_group->next_entry - stack_group->firsts[0],
				walk->entry_ranks.count - stack_group->next_entry)
	};
	struct lane lanes[STACK_GROUP_SIZE], *end = lanes + stack_group->count;

	for (size_t i = 0; i < stack_group->count; i++) {
		lanes[i] = (struct lane){ .entry = stack_group->firsts[i],
					  .end = stack_group->firsts[i] + stack_group->depths[i],
					  .rank = stored_choice(stored, COLUMN_ROOT_CHOICE,
								&at->stack) };
		if (lanes[i].rank >= root_degree)
			return false;
		__builtin_prefetch(&walker.readers[lanes[i].rank]);
	}
	while (end > lanes) {
		struct lane *kept = lanes;

		for (struct lane *lane = lanes; lane < end; lane++)
			take_arc(&walker, lane);
		for (struct lane *lane = lanes; lane < end; lane++) {
			if (UNLIKELY(lane->entry == lane->end))
				continue;
			if (!choose_arc(&walker, lane, stored, at))
				return false;
			if (UNLIKELY(kept != lane))
				*kept = *lane;
			kept++;
		}
		end = kept;
	}
	return true;
}

int graph_walk(struct graph_walk *walk, const struct graph *graph, struct table_reader *stored,
	       bool with_uses, struct pebt_error *err)
{
	struct progress at = { 0 };
	int ret = prepare(walk, graph, stored, err);

	if (ret < 0)
		return ret;
	if (!array_resize(&walk->entry_uses, with_uses ? walk->entry_ranks.count : 0))
		return error_no_memory(err);
	for (struct stack_group stack_group = { 0 };
	     stack_group_next(&stack_group, &stored->tables.columns[COLUMN_DEPTH]);)
		if (!walk_stack_group(walk, &stack_group, graph_degree(graph, 0), stored, &at))
			return error_set(err, PEBT_ECORRUPT,
					 "a stack from sample %" PRIu32
					 " on does not fit the graph",
					 stack_group.rows[0]);
	if (!uses_add_up(walk, graph))
		return error_set(err, PEBT_ECORRUPT,
				 "the stacks use some arc more often than its count");
	if (at.stack != table_reader_rows(stored, TABLE_STACKS) ||
	    at.wide_choice != table_reader_rows(stored, TABLE_WIDE_CHOICES))
		return error_set(err, PEBT_ECORRUPT, "the stacks do not use all of the choices");
	return 0;
}

int graph_walk_cycles(struct graph_walk *walk, const struct graph *graph,
		      struct table_reader *stored, struct pebt_error *err)
{
	size_t entries = walk->entry_ranks.count;
	ARRAY(uint16_t) cycles = { 0 };
	int ret;

	/* Free these early: decoding everything is when a reader's memory peaks. */
	array_free(&walk->readers);
	buffer_free(&walk->choices);
	if (!array_resize(&cycles, entries))
		return error_no_memory(err);
	ret = graph_unpack_cycles(graph, stored, cycles.items, err);
	for (size_t entry = 0; ret == 0 && entry < entries; entry++)
		walk->entry_uses.items[entry] = cycles.items[walk->entry_uses.items[entry]];
	array_free(&cycles);
	return ret;
}

void graph_walk_free(struct graph_walk *walk)
{
	array_free(&walk->entry_ranks);
	array_free(&walk->entry_uses);
	array_free(&walk->ranked);
	array_free(&walk->ranks);
	array_free(&walk->readers);
	buffer_free(&walk->choices);
}
