/* SPDX-License-Identifier: MIT */
#include "format/graph.h"

#include "base/sort.h"

const char *const choice_columns[CHOICE_WIDTHS] = { "cho1", "cho2", "cho4", "cho8" };

bool graph_rank_arcs(const struct graph *graph, u32_array *ranked)
{
	sort_list items = { 0 };
	bool ok = array_resize(ranked, graph->arcs.count);

	for (uint32_t source = 0; ok && source <= graph->nodes.count; source++) {
		uint32_t first = graph->first_arc.items[source],
			 degree = graph_degree(graph, source);

		ok = array_resize(&items, degree);
		for (uint32_t i = 0; ok && i < degree; i++)
			items.items[i] = (struct sort_item){ ~graph->arcs.items[first + i].count,
							     first + i };
		ok = ok && sort_items(items.items, degree);
		for (uint32_t i = 0; ok && i < degree; i++)
			ranked->items[first + i] = (uint32_t)items.items[i].value;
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
