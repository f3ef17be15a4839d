/* SPDX-License-Identifier: MIT */
/*
 * Branch stacks as walks through a graph: the terms that its encoder and decoder share.
 * See "Branch stacks" in format-spec/.
 *
 * A node is a distinct branch. An arc leads to a node from the branch that was taken before it, or
 * from the root for the oldest entry of a stack. So each entry is one use of an arc, and a stack
 * is a list of choices, nearly all of them among one or two arcs.
 */
#ifndef FORMAT_STACKS_GRAPH_H
#define FORMAT_STACKS_GRAPH_H

#include <pebt/sample.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

#include "format/columns/ip_sums.h"

#define BRANCH_CYCLES_MASK (UINT64_C(0xffff) << PEBT_BRANCH_CYCLES_SHIFT)

/* A style is an entry's flags without their cycles, and these marks. */
enum {
	MARK_TIMED = 1 << 0,
	/*
	 * The newest entry of a stack, equal to the one before it, with its target past its source.
	 */
	MARK_FORWARD_REPEAT = 1 << 1,
};

enum {
	CHOICE_WIDTHS = 4, /* 1, 2, 4 and 8 bits */
	MAX_WIDTH = 8,
	MAX_NARROW_DEGREE = 1 << MAX_WIDTH,
	CYCLES_ESCAPE = 255,
	STACK_GROUP_SIZE = 32,
};

struct node {
	uint64_t from, to; /* displacements */
	uint32_t from_slot, to_slot;
};

struct arc {
	uint32_t source; /* the node before, plus 1; 0 for the root */
	uint32_t node;
	uint32_t count;
	uint16_t style;
	uint16_t min_cycles; /* 0 unless its style is timed */
};

struct graph {
	ARRAY(struct node) nodes; /* by source address, then target */
	ARRAY(struct arc) arcs;   /* by source, then node, then style */
	u32_array first_arc;      /* for each source, and one more for the end */
};

/* Stacks that are walked side by side. Zeroed, it is before the first. */
struct stack_group {
	size_t count;
	uint32_t rows[STACK_GROUP_SIZE], depths[STACK_GROUP_SIZE];
	uint32_t firsts[STACK_GROUP_SIZE]; /* the number of each stack's oldest entry */
	uint32_t greatest_depth;
	uint32_t next_row, next_entry;
};

/* Takes the next samples that have stacks. False at the end. */
bool stack_group_next(struct stack_group *stack_group, const u64_array *depths);

extern const char *const choice_columns[CHOICE_WIDTHS];

static inline uint32_t graph_degree(const struct graph *graph, uint32_t source)
{
	return graph->first_arc.items[source + 1] - graph->first_arc.items[source];
}

/* The bits that a choice among `degree` arcs takes, or 0 if it is not bit-packed. */
static inline unsigned choice_width(uint32_t degree)
{
	return (unsigned)(degree - 2 <= MAX_NARROW_DEGREE - 2)
	       << ((degree > 2) + (degree > 4) + (degree > 16));
}

/* Lists each source's arcs in the order that choices number them: the most used first. */
bool graph_rank_arcs(const struct graph *graph, u32_array *ranked);

void graph_free(struct graph *graph);

/* A trace that one query reads and throws away need not keep what that query will not ask for. */
enum stack_keeping {
	KEEP_WHOLE_STACKS,
	KEEP_SUMS_OF_STACKS,  /* a chunk that can be counted without a walk cannot be walked */
	KEEP_NEWEST_BRANCHES, /* and whole stacks of open calls */
};

#endif
