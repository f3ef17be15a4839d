/* SPDX-License-Identifier: MIT */
/* Turns a chunk's branch stacks into the columns of its graph. A zeroed encoder is ready. */
#ifndef FORMAT_STACKS_GRAPH_ENCODER_H
#define FORMAT_STACKS_GRAPH_ENCODER_H

#include "base/buffer.h"
#include "base/key_table.h"
#include "base/sort.h"
#include "base/word_map.h"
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

/*
 * Stacks one after another, each with its oldest entry first. Nodes and styles are numbered in
 * order of first appearance.
 */
struct stack_list {
	ARRAY(struct node) nodes;
	struct key_table styles; /* see style_key() */
	ARRAY(struct stack_entry) entries;
};

struct graph_encoder {
	struct graph graph;
	struct word_map arcs_met;
	sort_list order;
	u32_array node_rows, anchors;
	u32_array arc_numbers; /* by row: the arc's number in order of first appearance */
	struct use_writer uses;
};

/* Packs a style into one word. The marks take the bits that held the cycles. */
static inline uint64_t style_key(uint64_t flags, uint64_t marks)
{
	return (flags & ~BRANCH_CYCLES_MASK) | marks << PEBT_BRANCH_CYCLES_SHIFT;
}

/*
 * Fills in the graph's tables and the encoder's `uses`. `tables` must already hold the samples'
 * depths. It overwrites `stacks`. False when memory runs out.
 */
bool graph_encode(struct graph_encoder *encoder, struct stack_list *stacks, struct tables *tables);

void graph_encoder_free(struct graph_encoder *encoder);

#endif
