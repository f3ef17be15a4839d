/* SPDX-License-Identifier: MIT */
/* Groups the entries of a chunk's stacks by arc, and packs their cycles and choices. */
#ifndef FORMAT_STACKS_USE_WRITER_H
#define FORMAT_STACKS_USE_WRITER_H

#include "base/buffer.h"
#include "base/sort.h"
#include "format/columns/schema.h"
#include "format/stacks/graph.h"

struct stack_entry {
	uint32_t node; /* the graph's encoder puts the entry's arc here */
	uint16_t style, cycles;
};

/* One entry's cycles, and the choice that follows it, side by side to share a cache line. */
struct arc_use {
	uint8_t excess_cycles, choice;
};

/* All that an entry needs of its arc. */
struct arc_writer {
	uint32_t position; /* of its next use */
	uint16_t min_cycles;
	uint8_t choice; /* the choice that leads to this arc, unless that is wide */
	bool leads_to_wide;
};

/* Zeroed, it is ready. Arcs are numbered as in the entries, not as in the sorted graph. */
struct use_writer {
	ARRAY(struct arc_writer) writers;
	u32_array full_choices, ranked;
	ARRAY(struct arc_use) uses;
	sort_list long_cycles; /* by the position of their use */
	struct buffer choices[CHOICE_WIDTHS], cycles;
};

/*
 * Sets `choices` and `cycles`, the arcs' sums of cycles, and the tables of stacks, wide choices and
 * long cycles. `arc_numbers` is by the graph's rows. False when memory runs out.
 */
bool use_writer_pack(struct use_writer *writer, const struct graph *graph,
		     const uint32_t *arc_numbers, const struct stack_entry *entries,
		     struct tables *tables);

/* Leaves `choices` and `cycles` empty. */
void use_writer_clear(struct use_writer *writer);
void use_writer_free(struct use_writer *writer);

#endif
