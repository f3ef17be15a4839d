/* SPDX-License-Identifier: MIT */
/* "Branch stacks": the graph that a data chunk stores. See walk.h for the stacks themselves. */
#ifndef REFERENCE_GRAPH_H
#define REFERENCE_GRAPH_H

#include "addresses.h"

enum {
	MOST_ENTRIES = 1 << 23,
	MOST_NARROW_DEGREE = 256,
	CYCLES_SHIFT = 4
};
enum {
	MARK_TIMED = 1,
	MARK_LOGGED_TWICE = 2
};

struct use {
	uint16_t cycles;
	uint8_t choice; /* 0 if the arc leads to a node with wide choices */
};

struct arc {
	size_t row;
	const struct node *node; /* that it leads to */
	uint64_t flags, marks;   /* its style */
	uint64_t least_cycles;
	struct use *uses;
	size_t use_count;
	size_t uses_walked;
};

/* The root is one too, with no addresses. */
struct node {
	struct address source, target;
	uint64_t anchor;
	size_t degree;
	struct arc *arcs; /* indexed by choice */
};

/* Returns the root. @entry_count is the sum of dept, which the arcs' uses must equal. */
const struct node *graph_read(const struct tables *tables, size_t entry_count);

#endif
