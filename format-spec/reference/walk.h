/* SPDX-License-Identifier: MIT */
/* "Branch stacks": the walk through the graph, which gives each sample its entries. */
#ifndef REFERENCE_WALK_H
#define REFERENCE_WALK_H

#include "graph.h"

struct entry {
	const struct node *node;
	uint64_t flags;
};

struct walk {
	struct arena *arena;
	const struct addresses *addresses;
	const struct node *root;
	struct queue stacks, wide_rows;
	const uint64_t *root_choices, *wide_choices;
};

/* @entry_count is the sum of dept. */
struct walk walk_start(const struct tables *tables, const struct addresses *addresses,
		       size_t entry_count);

/* Returns the entries of the next sample, oldest first. */
const struct entry *walk_stack(struct walk *walk, size_t depth, uint64_t pid);
void walk_expect_end(const struct walk *walk);

#endif
