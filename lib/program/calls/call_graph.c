/* SPDX-License-Identifier: MIT */
#include "program/calls/call_graph.h"

uint32_t call_graph_site(struct call_graph *graph, const struct symbolized *where,
			 const struct source_frame *frame)
{
	struct call_site site = { .function = functions_add(graph->functions, where,
							    frame ? frame->inlined : NULL),
				  .where = *where };
	uint32_t number;

	if (site.function == KEY_NONE)
		return KEY_NONE;
	if (graph->by_instruction) {
		number = numbering_add(&graph->site_numbers, where->address, NULL, site.function);
	} else {
		site.line = frame ? frame->line
				  : line_to_blame(
					    symbolize_origin(graph->functions->symbolizer, where));
		number = numbering_add(&graph->site_numbers, site.function, site.line.file,
				       site.line.line);
	}
	return number != graph->sites.count || array_append(&graph->sites, site) ? number
										 : KEY_NONE;
}

struct call *call_graph_call(struct call_graph *graph, uint32_t event_kind, uint32_t site,
			     uint32_t callee)
{
	const struct call call = { .event_kind = event_kind, .site = site, .callee = callee };
	const uint64_t key[] = { pack_pair(site, callee), event_kind };
	uint32_t number = key_table_add(&graph->call_numbers, &key);

	if (number == KEY_NONE || !array_extend(&graph->totals, event_kind + 1) ||
	    (number == graph->calls.count && !array_append(&graph->calls, call)))
		return NULL;
	return &graph->calls.items[number];
}

void call_graph_free(struct call_graph *graph)
{
	array_free(&graph->sites);
	array_free(&graph->calls);
	array_free(&graph->totals);
	numbering_free(&graph->site_numbers);
	key_table_free(&graph->call_numbers);
}
