/* SPDX-License-Identifier: MIT */
/* Follows the stored choices through a decoded graph, to give the stacks. */

#include <inttypes.h>
#include <limits.h>

#include "base/error.h"
#include "format/stacks/graph_decoder.h"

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

static bool uses_fit(const struct graph_walk *walk, const struct graph *graph)
{
	uint32_t end = 0;
	bool fit = true;

	for (size_t row = 0; row < graph->arcs.count; row++) {
		end += graph->arcs.items[row].count;
		fit &= walk->readers.items[walk->ranks.items[row]].use <= end;
	}
	return fit;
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
	    !array_resize(&walk->ranks, graph->arcs.count))
		return error_no_memory(err);
	return load_choices(walk, graph, stored, err);
}

/* The state of the walk through one stack. */
struct lane {
	uint32_t entry, end;
	uint32_t rank; /* of the arc that it takes next */
};

/* The walk's arrays, where the compiler can keep them in registers. */
struct walker {
	struct arc_reader *readers;
	const uint8_t *choices;
	uint32_t last_bit;
	uint32_t *ranks, *uses; /* of the group's entries; `uses` may be NULL */
	const struct table_reader *stored;
	struct progress *at;
};

static uint32_t stored_choice(const struct table_reader *stored, enum column column, size_t *row)
{
	return (uint32_t)min_u64(table_reader_get(stored, column, (*row)++), UINT32_MAX);
}

/*
 * Takes an arc, and chooses the next. False if the stack leaves the graph. In a corrupt chunk an
 * arc may be used too often, and read other arcs' choices. uses_fit() detects that afterwards.
 */
static ALWAYS_INLINE bool step(const struct walker *walker, struct lane *lane, bool with_uses,
			       bool is_last)
{
	struct arc_reader *reader = &walker->readers[lane->rank];
	uint32_t use = reader->use++, width = (uint8_t)reader->degree_and_width,
		 degree = reader->degree_and_width >> CHAR_BIT;
	uint32_t bit = use * width + reader->bit_offset, choice;

	if (with_uses)
		walker->uses[lane->entry] = use;
	walker->ranks[lane->entry++] = lane->rank;
	if (is_last)
		return true;
	bit = bit < walker->last_bit ? bit : walker->last_bit;
	choice = (uint32_t)walker->choices[bit / 8] >> bit % 8 & ((1U << width) - 1);
	if (UNLIKELY(degree > MAX_NARROW_DEGREE))
		choice =
			stored_choice(walker->stored, COLUMN_WIDE_CHOICE, &walker->at->wide_choice);
	if (UNLIKELY(choice >= degree))
		return false;
	lane->rank = reader->first_successor + choice;
	__builtin_prefetch(&walker->readers[lane->rank]);
	return true;
}

/* The stacks step in turn, so that their cache misses overlap. Most steps end none of them. */
static ALWAYS_INLINE bool walk_lanes(struct walker walker, struct lane *lanes, struct lane *end,
				     bool with_uses)
{
	while (end > lanes) {
		uint32_t shortest = UINT32_MAX;
		struct lane *kept = lanes;

		for (struct lane *lane = lanes; lane < end; lane++)
			shortest = (uint32_t)min_u64(shortest, lane->end - lane->entry);
		while (--shortest)
			for (struct lane *lane = lanes; lane < end; lane++)
				if (!step(&walker, lane, with_uses, false))
					return false;
		for (struct lane *lane = lanes; lane < end; lane++) {
			if (!step(&walker, lane, with_uses, lane->entry + 1 == lane->end))
				return false;
			if (lane->entry < lane->end)
				*kept++ = *lane;
		}
		end = kept;
	}
	return true;
}

static bool walk_stack_group(struct graph_walk *walk, const struct stack_group *stack_group,
			     uint32_t root_degree, struct walker walker)
{
	struct lane lanes[STACK_GROUP_SIZE];

	for (size_t i = 0; i < stack_group->count; i++) {
		uint32_t first = stack_group->firsts[i] - stack_group->firsts[0];

		lanes[i] = (struct lane){ .entry = first,
					  .end = first + stack_group->depths[i],
					  .rank = stored_choice(walker.stored, COLUMN_ROOT_CHOICE,
								&walker.at->stack) };
		if (lanes[i].rank >= root_degree)
			return false;
		__builtin_prefetch(&walker.readers[lanes[i].rank]);
	}
	if (walker.uses ? !walk_lanes(walker, lanes, lanes + stack_group->count, true)
			: !walk_lanes(walker, lanes, lanes + stack_group->count, false))
		return false;
	for (size_t i = 0; i < stack_group->count; i++) {
		const uint32_t *ranks =
			walker.ranks + stack_group->firsts[i] - stack_group->firsts[0];

		walk->ends.items[stack_group->rows[i]] =
			(struct stack_ends){ .oldest = *ranks,
					     .newest = ranks[stack_group->depths[i] - 1] };
	}
	return true;
}

static void zero_from(u32_array *entries, size_t first)
{
	if (first < entries->count)
		memset(&entries->items[first], 0,
		       (entries->count - first) * sizeof(*entries->items));
}

int graph_walk(struct graph_walk *walk, const struct graph *graph, struct table_reader *stored,
	       enum walk_detail detail, size_t rows, struct pebt_error *err)
{
	size_t entries = detail == WALK_ENDS ? min_u64(stored->entries,
						       (uint64_t)STACK_GROUP_SIZE * PEBT_MAX_LIST)
					     : stored->entries;
	struct stack_group stack_group = { 0 };
	struct progress at = { 0 };
	int ret = prepare(walk, graph, stored, err);

	if (ret < 0)
		return ret;
	if (!array_resize(&walk->entry_ranks, entries) ||
	    !array_resize(&walk->entry_uses, detail == WALK_USES ? entries : 0) ||
	    !array_reset(&walk->ends, table_reader_rows(stored, TABLE_SAMPLES)))
		return error_no_memory(err);
	while (stack_group.next_row < rows &&
	       stack_group_next(&stack_group, &stored->tables.columns[COLUMN_DEPTH])) {
		/*
		 * For the ends alone, each group is written over the last, and so stays in the
		 * cache.
		 */
		size_t first = detail == WALK_ENDS ? 0 : stack_group.firsts[0];
		const struct walker walker = { .readers = walk->readers.items,
					       .choices = walk->choices.data,
					       .last_bit = (uint32_t)walk->choices.size * 8 - 1,
					       .ranks = walk->entry_ranks.items + first,
					       .uses = detail == WALK_USES
							       ? walk->entry_uses.items + first
							       : NULL,
					       .stored = stored,
					       .at = &at };

		if (!walk_stack_group(walk, &stack_group, graph_degree(graph, 0), walker))
			return error_set(err, PEBT_ECORRUPT,
					 "a stack from sample %" PRIu32
					 " on does not fit the graph",
					 stack_group.rows[0]);
	}
	if (detail == WALK_ENDS)
		walk->entry_ranks.count = 0;
	zero_from(&walk->entry_ranks, stack_group.next_entry);
	zero_from(&walk->entry_uses, stack_group.next_entry);
	if (!uses_fit(walk, graph))
		return error_set(err, PEBT_ECORRUPT,
				 "the stacks use some arc more often than its count");
	if (stack_group.next_entry == stored->entries &&
	    (at.stack != table_reader_rows(stored, TABLE_STACKS) ||
	     at.wide_choice != table_reader_rows(stored, TABLE_WIDE_CHOICES)))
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
	array_free(&walk->ends);
	array_free(&walk->entry_ranks);
	array_free(&walk->entry_uses);
	array_free(&walk->ranked);
	array_free(&walk->ranks);
	array_free(&walk->readers);
	buffer_free(&walk->choices);
}
