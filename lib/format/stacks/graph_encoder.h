/* SPDX-License-Identifier: MIT */
/* Turns a chunk's branch stacks into the columns of its graph. A zeroed encoder is ready. */
#ifndef FORMAT_STACKS_GRAPH_ENCODER_H
#define FORMAT_STACKS_GRAPH_ENCODER_H

#include "base/buffer.h"
#include "base/key_table.h"
#include "base/sort.h"
#include "format/columns/schema.h"
#include "format/stacks/graph.h"
#include "format/stacks/stack_list.h"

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
 * Sets `choices` and `cycles`, and the tables of stacks, wide choices and
 * long cycles. `arc_numbers` is by the graph's rows. False when memory runs out.
 */
bool use_writer_pack(struct use_writer *writer, const struct graph *graph,
		     const uint32_t *arc_numbers, const struct stack_list *stacks,
		     struct tables *tables);

/* Leaves `choices` and `cycles` empty. */
void use_writer_clear(struct use_writer *writer);
void use_writer_free(struct use_writer *writer);

struct graph_encoder {
	struct graph graph;
	u64_array sums;
	sort_list order;
	u32_array node_rows, anchors;
	u32_array arc_numbers; /* by row: the arc's number in order of first appearance */
	struct use_writer uses;
};

/*
 * Fills in the tables of styles, nodes and arcs. The three functions after it may follow if there
 * are any, and need the samples' columns. All give false when memory runs out.
 */
bool graph_encode(struct graph_encoder *encoder, const struct stack_list *stacks,
		  struct tables *tables);
bool graph_encode_cycle_sums(struct graph_encoder *encoder, const struct stack_list *stacks,
			     struct tables *tables);
/* Every sample that has a stack must have a period, and no repeat count. */
bool graph_encode_weights(struct graph_encoder *encoder, const struct stack_list *stacks,
			  uint64_t least_period, struct tables *tables);
/* Sets `uses`: all that only a walk reads. */
bool graph_encode_uses(struct graph_encoder *encoder, const struct stack_list *stacks,
		       struct tables *tables);

void graph_encoder_free(struct graph_encoder *encoder);

#endif
