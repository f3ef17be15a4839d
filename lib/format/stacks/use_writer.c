/* SPDX-License-Identifier: MIT */
/* Groups the entries of a chunk's stacks by arc, and packs their cycles and choices. */
#include "format/stacks/graph_encoder.h"

/* How many entries ahead a use is prefetched; and its arc's writer, which is needed first. */
enum {
	USE_LEAD = 32 * STACK_GROUP_SIZE,
	WRITER_LEAD = USE_LEAD + 32,
};

static bool place_writers(struct use_writer *writer, const struct graph *graph,
			  const uint32_t *numbers)
{
	uint32_t position = 0;

	if (!graph_rank_arcs(graph, &writer->ranked) ||
	    !array_resize(&writer->writers, graph->arcs.count) ||
	    !array_resize(&writer->full_choices, graph->arcs.count))
		return false;
	for (uint32_t rank = 0; rank < graph->arcs.count; rank++)
		writer->full_choices.items[numbers[writer->ranked.items[rank]]] =
			rank - graph->first_arc.items[graph->arcs.items[rank].source];
	for (uint32_t row = 0; row < graph->arcs.count;
	     position += graph->arcs.items[row++].count) {
		const struct arc *arc = &graph->arcs.items[row];

		writer->writers.items[numbers[row]] = (struct arc_writer){
			.position = position,
			.min_cycles = arc->min_cycles,
			.choice = (uint8_t)writer->full_choices.items[numbers[row]],
			.leads_to_wide = graph_degree(graph, arc->node + 1) > MAX_NARROW_DEGREE
		};
	}
	return array_resize(&writer->uses, position);
}

static bool append_row(struct tables *tables, enum column column, uint64_t value)
{
	return tables_set(tables, column, tables->rows[column_specs[column].table]++, value);
}

static bool add_long_cycles(struct use_writer *writer, uint32_t position, unsigned excess)
{
	return array_append(
		&writer->long_cycles,
		((struct sort_item){ .key = position, .value = excess - CYCLES_ESCAPE }));
}

/* The stacks of a group take their uses in turn, so that a reader can walk them side by side. */
static bool sort_stack_group(struct use_writer *writer, const struct stack_group *stack_group,
			     const struct stack_list *stacks, struct tables *tables)
{
	struct arc_writer *writers = writer->writers.items;
	struct arc_use *uses = writer->uses.items;
	const uint32_t *arcs = stacks->entry_arcs.items, *ahead = &arcs[stack_group->firsts[0]];
	const uint16_t *cycles = stacks->entry_cycles.items;
	bool looks_ahead = stack_group->next_entry + WRITER_LEAD <= writer->uses.count, ok = true;

	for (size_t i = 0; i < stack_group->count; i++)
		ok &= append_row(tables, COLUMN_ROOT_CHOICE,
				 writer->full_choices.items[arcs[stack_group->firsts[i]]]);
	for (uint32_t age = 0; age < stack_group->greatest_depth; age++) {
		for (size_t i = 0; i < stack_group->count; i++) {
			bool goes_on = age + 1 < stack_group->depths[i];
			size_t entry = stack_group->firsts[i] + age;
			struct arc_writer *arc;
			unsigned excess;

			if (UNLIKELY(age >= stack_group->depths[i]))
				continue;
			if (looks_ahead) {
				__builtin_prefetch(&writers[ahead[WRITER_LEAD]]);
				__builtin_prefetch(&uses[writers[ahead[USE_LEAD]].position]);
				ahead++;
			}
			arc = &writers[arcs[entry]];
			excess = (unsigned)cycles[entry] - arc->min_cycles;
			if (UNLIKELY(excess >= CYCLES_ESCAPE)) {
				ok &= add_long_cycles(writer, arc->position, excess);
				excess = CYCLES_ESCAPE;
			}
			if (UNLIKELY(arc->leads_to_wide) && goes_on)
				ok &= append_row(tables, COLUMN_WIDE_CHOICE,
						 writer->full_choices.items[arcs[entry + 1]]);
			uses[arc->position++] = (struct arc_use){
				.excess_cycles = (uint8_t)excess,
				.choice = goes_on ? writers[arcs[entry + 1]].choice : 0
			};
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

static void pack_cycles(const struct arc_use *restrict uses, size_t count, struct buffer *out)
{
	enum {
		BLOCK = 16 /* a fixed length, which compilers turn into vector instructions */
	};
	uint8_t *restrict bytes = buffer_extend(out, count);
	size_t done = 0;

	for (; bytes && done + BLOCK <= count; done += BLOCK) {
		uint8_t block[BLOCK];

		for (size_t i = 0; i < BLOCK; i++)
			block[i] = uses[done + i].excess_cycles;
		memcpy(&bytes[done], block, BLOCK);
	}
	for (; bytes && done < count; done++)
		bytes[done] = uses[done].excess_cycles;
}

static void pack_groups(struct use_writer *writer, const struct graph *graph)
{
	const struct arc_use *uses = writer->uses.items, *timed = uses;
	struct bit_writer choices[CHOICE_WIDTHS];

	for (int i = 0; i < CHOICE_WIDTHS; i++)
		choices[i] = (struct bit_writer){ .bytes = &writer->choices[i] };
	array_each (arc, &graph->arcs) {
		unsigned width = choice_width(graph_degree(graph, arc->node + 1));

		if (width)
			pack_choices(uses, arc->count, width, &choices[bit_length(width) - 1]);
		if (!arc->min_cycles) {
			pack_cycles(timed, (size_t)(uses - timed), &writer->cycles);
			timed = uses + arc->count;
		}
		uses += arc->count;
	}
	pack_cycles(timed, (size_t)(uses - timed), &writer->cycles);
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_put_le(choices[i].bytes, choices[i].pending, (choices[i].used + 7) / 8);
}

bool use_writer_pack(struct use_writer *writer, const struct graph *graph,
		     const uint32_t *arc_numbers, const struct stack_list *stacks,
		     struct tables *tables)
{
	bool ok = place_writers(writer, graph, arc_numbers);

	for (struct stack_group stack_group = { 0 };
	     ok && stack_group_next(&stack_group, &tables->columns[COLUMN_DEPTH]);)
		ok = sort_stack_group(writer, &stack_group, stacks, tables);
	if (!ok || !sort_items(writer->long_cycles.items, writer->long_cycles.count))
		return false;
	array_each (cycles, &writer->long_cycles)
		ok &= append_row(tables, COLUMN_LONG_CYCLES, cycles->value);
	pack_groups(writer, graph);
	array_free(&writer->uses);
	return ok;
}

void use_writer_clear(struct use_writer *writer)
{
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_clear(&writer->choices[i]);
	buffer_clear(&writer->cycles);
	writer->long_cycles.count = 0;
}

void use_writer_free(struct use_writer *writer)
{
	array_free(&writer->writers);
	array_free(&writer->full_choices);
	array_free(&writer->ranked);
	array_free(&writer->uses);
	array_free(&writer->long_cycles);
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		buffer_free(&writer->choices[i]);
	buffer_free(&writer->cycles);
}
