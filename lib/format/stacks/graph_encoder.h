/* SPDX-License-Identifier: MIT */
/* Turns a chunk's branch stacks into the columns of its graph. A zeroed encoder is ready. */
#ifndef FORMAT_STACKS_GRAPH_ENCODER_H
#define FORMAT_STACKS_GRAPH_ENCODER_H

#include "base/key_table.h"
#include "base/word_map.h"
#include "format/stacks/use_writer.h"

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
