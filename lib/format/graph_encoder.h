/* SPDX-License-Identifier: MIT */
/* Turns a chunk's branch stacks into the columns of its graph. A zeroed encoder is ready. */
#ifndef FORMAT_GRAPH_ENCODER_H
#define FORMAT_GRAPH_ENCODER_H

#include "base/buffer.h"
#include "base/key_table.h"
#include "base/sort.h"
#include "format/graph.h"
#include "format/schema.h"

struct node_key {
	uint64_t from, to;
	uint64_t slots; /* that of `from` in the high half */
};

struct stack_entry {
	uint32_t node; /* the encoder puts the entry's arc here */
	uint16_t style, cycles;
};

/* Stacks one after another, each oldest entry first. Nodes and styles are numbered as met. */
struct stack_list {
	struct key_table nodes, styles;
	ARRAY(struct stack_entry) entries;
};

/* One entry's cycles, and the choice that follows it, side by side to share a cache line. */
struct arc_use {
	uint16_t cycles, choice;
};

/* Where the next use of an arc goes, in arrays that are grouped by arc. */
struct arc_writer {
	uint32_t position;
	uint32_t choice; /* that leads to this arc */
	uint32_t count;
	uint16_t inverted_min_cycles;
	bool wide; /* the choice that follows it */
};

struct graph_encoder {
	struct graph graph;
	struct key_table arc_keys;
	ARRAY(struct arc_writer) writers; /* by arc number as met */
	sort_list order;
	u32_array node_rows, anchors, ranked;
	ARRAY(struct arc_use) uses; /* grouped by arc */
	struct buffer choices[CHOICE_WIDTHS], cycles;
};

/* The marks go where the cycles were. */
static inline uint64_t style_key(uint64_t flags, uint64_t marks)
{
	return (flags & ~BRANCH_CYCLES_MASK) | marks << PEBT_BRANCH_CYCLES_SHIFT;
}

/*
 * Fills in the graph's tables, whose samples give the depths, and the encoder's `choices` and
 * `cycles`. It uses up `stacks`. False when memory runs out.
 */
bool graph_encode(struct graph_encoder *encoder, struct stack_list *stacks, struct tables *tables);

void graph_encoder_free(struct graph_encoder *encoder);

#endif
