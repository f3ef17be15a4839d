/* SPDX-License-Identifier: MIT */
/* "Branch stacks": the walk through the graph, which gives each sample its entries. */
#ifndef REFERENCE_WALK_H
#define REFERENCE_WALK_H

#include "graph.h"

struct entry {
	const struct node *node;
	uint64_t flags;
	size_t arc_row; /* of the arc that it is a use of */
};

/* The stack of a sample whose dept is not 0. */
struct stack {
	size_t depth;
	uint64_t pid;
	struct entry *entries; /* room for @depth, oldest first */
};

/* Fills in the entries of @stacks, which are in sample order. @entry_count is the sum of dept. */
void walk_stacks(const struct tables *tables, const struct addresses *addresses,
		 const struct stack *stacks, size_t stack_count, size_t entry_count);

#endif
