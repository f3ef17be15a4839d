/* SPDX-License-Identifier: MIT */
/* A chunk's branch stacks while they are gathered, as uses of its distinct arcs. */
#ifndef FORMAT_STACKS_STACK_LIST_H
#define FORMAT_STACKS_STACK_LIST_H

#include <pebt/sample.h>

#include "base/key_table.h"
#include "base/numbers.h"
#include "base/word_map.h"
#include "format/stacks/graph.h"

/*
 * A place is a slot and a displacement in 44 bits, so that a whole arc fits a word_map's key. Its
 * high bits number a window, and its low bits are the displacement's.
 */
enum {
	WINDOW_BITS = 28,
	/* The first window of each slot below this has the slot's number. Others are listed. */
	FIRST_LISTED_WINDOW = 1 << 15,
	KNOWN_STYLE_BITS = 8,
};

struct placed_branch {
	uint64_t from, to;
};

struct known_style {
	uint64_t inverted_key; /* no key has all bits set, so a zeroed one matches none */
	uint16_t style;
};

/* Nodes, arcs and styles are numbered in order of first appearance. Zeroed, it is empty. */
struct stack_list {
	/* Until stack_list_finish() there are no nodes, and an arc has only a style and the arc
	 * before it. */
	ARRAY(struct node) nodes;
	ARRAY(struct arc) arcs;
	struct key_table styles; /* flags, with marks in place of their cycles */
	/* For each entry, stack after stack, oldest first. */
	u32_array entry_arcs;
	ARRAY(uint16_t) entry_cycles;

	ARRAY(struct placed_branch) arc_ends;
	struct key_table windows, node_keys;
	struct word_map tallies;
	size_t expected_arcs;                                   /* those of the last chunk */
	struct known_style known_styles[1 << KNOWN_STYLE_BITS]; /* a cache, by hash */
	bool failed;                                            /* memory ran out */
};

uint64_t stack_list_far_place(struct stack_list *stacks, struct slot_address address);

static inline uint64_t stack_list_place(struct stack_list *stacks, struct slot_address address)
{
	return UNLIKELY(address.displacement >> WINDOW_BITS | address.slot / FIRST_LISTED_WINDOW)
		       ? stack_list_far_place(stacks, address)
		       : address.slot << WINDOW_BITS | address.displacement;
}

/* Both lists have the newest branch first. */
void stack_list_add(struct stack_list *stacks, const struct pebt_branch *branches,
		    const struct placed_branch *places, size_t depth);

/* Whether another stack could take it past the size that a chunk should have. */
bool stack_list_is_full(const struct stack_list *stacks);
/* False when memory runs out. */
bool stack_list_finish(struct stack_list *stacks);
/* Empties a finished one. */
void stack_list_clear(struct stack_list *stacks);
void stack_list_free(struct stack_list *stacks);

#endif
