/* SPDX-License-Identifier: MIT */
/* Tarjan's search for the strongly connected components of a graph. */
#ifndef PROGRAM_GRAPHS_COMPONENTS_H
#define PROGRAM_GRAPHS_COMPONENTS_H

#include "base/key_table.h"

struct component_node {
	uint32_t component; /* from 1, in the order that they were found */
	uint32_t visit;     /* 0 until it is reached; set it to 0 to have it searched again */
	uint32_t first_visit, lowest, next_edge;
};

/* Set `first_edges` and `targets`, zero the rest, and call components_prepare(). */
struct components {
	const uint32_t *first_edges; /* by node, and one more */
	const uint32_t *targets;     /* by edge */

	ARRAY(struct component_node) nodes;
	u32_array order; /* each component's nodes together, after those that they lead to */
	uint32_t count, visits;
	u32_array path; /* in place of recursion, since a trace chooses the depth */
	u32_array open; /* nodes that were reached, and are in no component yet */
};

/* False when memory runs out. */
bool components_prepare(struct components *search, size_t nodes);

/* Appends to `order` the nodes that `root` leads to, and that were not reached before. */
void components_search(struct components *search, uint32_t root);

/* Where in `order` the component that starts at `first` ends. */
size_t components_end(const struct components *search, size_t first);

void components_free(struct components *search);

#endif
