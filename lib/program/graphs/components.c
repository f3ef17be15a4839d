/* SPDX-License-Identifier: MIT */
#include "program/graphs/components.h"

bool components_prepare(struct components *search, size_t nodes)
{
	return array_reset(&search->nodes, nodes) && array_reserve(&search->order, nodes) &&
	       array_reserve(&search->path, nodes) && array_reserve(&search->open, nodes);
}

static void enter(struct components *search, uint32_t number)
{
	struct component_node *node = &search->nodes.items[number];

	node->visit = node->lowest = ++search->visits;
	node->first_visit = node->first_visit ? node->first_visit : node->visit;
	node->next_edge = search->first_edges[number];
	node->component = 0;
	search->path.items[search->path.count++] = number;
	search->open.items[search->open.count++] = number;
}

static void leave(struct components *search, struct component_node *node)
{
	search->path.count--;
	if (node->lowest != node->visit)
		return;
	for (search->count++; !node->component;) {
		uint32_t member = search->open.items[--search->open.count];

		search->nodes.items[member].component = search->count;
		search->order.items[search->order.count++] = member;
	}
}

void components_search(struct components *search, uint32_t root)
{
	if (!search->nodes.items[root].visit)
		enter(search, root);
	while (search->path.count) {
		uint32_t number = search->path.items[search->path.count - 1];
		struct component_node *node = &search->nodes.items[number], *target;

		if (node->next_edge == search->first_edges[number + 1]) {
			leave(search, node);
			continue;
		}
		target = &search->nodes.items[search->targets[node->next_edge]];
		if (!target->visit) {
			enter(search, search->targets[node->next_edge]);
			continue;
		}
		if (!target->component && target->lowest < node->lowest)
			node->lowest = target->lowest;
		node->next_edge++;
	}
}

size_t components_end(const struct components *search, size_t first)
{
	const struct component_node *nodes = search->nodes.items;
	const uint32_t *order = search->order.items;
	size_t end = first + 1;

	while (end < search->order.count &&
	       nodes[order[end]].component == nodes[order[first]].component)
		end++;
	return end;
}

void components_free(struct components *search)
{
	array_free(&search->nodes);
	array_free(&search->order);
	array_free(&search->path);
	array_free(&search->open);
}
