/* SPDX-License-Identifier: MIT */
#include "format/stacks/graph.h"

#include "base/numbers.h"
#include "base/sort.h"

enum {
	FEW_ARCS = 32
};

const char *const choice_columns[CHOICE_WIDTHS] = { "cho1", "cho2", "cho4", "cho8" };

bool stack_group_next(struct stack_group *stack_group, const u64_array *depths)
{
	stack_group->count = stack_group->greatest_depth = 0;
	for (; stack_group->count < STACK_GROUP_SIZE && stack_group->next_row < depths->count;
	     stack_group->next_row++) {
		uint32_t depth = (uint32_t)depths->items[stack_group->next_row];

		if (!depth)
			continue;
		stack_group->rows[stack_group->count] = stack_group->next_row;
		stack_group->depths[stack_group->count] = depth;
		stack_group->firsts[stack_group->count++] = stack_group->next_entry;
		stack_group->next_entry += depth;
		stack_group->greatest_depth = (uint32_t)max_u64(stack_group->greatest_depth, depth);
	}
	return stack_group->count;
}

/* Nearly all sources have a few arcs only. */
static void rank_few(const struct arc *arcs, uint32_t first, uint32_t end, uint32_t *ranked)
{
	for (uint32_t row = first; row < end; row++) {
		uint32_t rank = row;

		for (; rank > first && arcs[ranked[rank - 1]].count < arcs[row].count; rank--)
			ranked[rank] = ranked[rank - 1];
		ranked[rank] = row;
	}
}

static bool rank_many(const struct arc *arcs, uint32_t first, uint32_t end, uint32_t *ranked,
		      sort_list *items)
{
	if (!array_resize(items, end - first))
		return false;
	for (uint32_t row = first; row < end; row++)
		items->items[row - first] =
			(struct sort_item){ .key = ~arcs[row].count, .value = row };
	if (!sort_items(items->items, items->count))
		return false;
	for (uint32_t rank = first; rank < end; rank++)
		ranked[rank] = (uint32_t)items->items[rank - first].value;
	return true;
}

bool graph_rank_arcs(const struct graph *graph, u32_array *ranked)
{
	sort_list items = { 0 };
	bool ok = array_resize(ranked, graph->arcs.count);

	for (uint32_t source = 0; ok && source <= graph->nodes.count; source++) {
		uint32_t first = graph->first_arc.items[source],
			 end = graph->first_arc.items[source + 1];

		if (end - first <= FEW_ARCS)
			rank_few(graph->arcs.items, first, end, ranked->items);
		else
			ok = rank_many(graph->arcs.items, first, end, ranked->items, &items);
	}
	array_free(&items);
	return ok;
}

void graph_free(struct graph *graph)
{
	array_free(&graph->nodes);
	array_free(&graph->arcs);
	array_free(&graph->first_arc);
}
