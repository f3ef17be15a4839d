/* SPDX-License-Identifier: MIT */
/* A page's counted branches, and the calls among them. */
#include "render/page/data/contents.h"

#include "program/calls/call_graph.h"
#include "program/program.h"
#include "table/flow_columns.h"

static void add_branch(struct result_table *table, struct places *places,
		       const struct branch_report *report, uint32_t number)
{
	struct branch_row row = branch_report_row(report, number);

	COUNT_COLUMN(table, "event", true, branch_table_branch(report->table, number).event_kind);
	ROW_COLUMN(table, "from", places_add(places, &row.from, true));
	ROW_COLUMN(table, "to", places_add(places, &row.to, true));
	/* Three digits are all that a page shows. */
	REAL_COLUMN(table, "taken", round(1000 * branch_taken_share(&row)) / 1000);
	branch_columns(table, &row, 0);
	table_end_row(table);
}

/* Neighbours in the code have like addresses and counts, so in this order they pack best. */
static bool order_by_source(const struct branch_report *report, sort_list *order)
{
	array_each (ranking, &report->rankings)
		array_each (number, &ranking->top)
			if (!array_append(order,
					  ((struct sort_item){
						  .key = branch_table_branch(report->table, *number)
								 .from.offset,
						  .value = *number })))
				return false;
	return sort_items(order->items, order->count);
}

void branches_put(struct parts *parts, struct places *places, struct pebt_query *query)
{
	struct branch_report report = { .grouping = BY_BRANCH,
					.symbolizer = query_symbolizer(query) };
	struct result_table table = { .chosen = "event from to taken kind count weight mispredicts "
						"predictions total_cycles timed targets" };
	sort_list order = { 0 };

	if (branch_report_make(&report, query_counts(query)) && order_by_source(&report, &order))
		array_each (item, &order)
			add_branch(&table, places, &report, (uint32_t)item->value);
	else
		parts->page->failed = true;
	array_free(&order);
	branch_report_free(&report);
	table_put_object(&table, part_begin(parts), "branches");
	part_end(parts, "branches");
}

void calls_put(struct parts *parts, struct places *places, struct pebt_query *query)
{
	struct call_graph graph = { .functions = program_functions(query) };
	struct result_table table = { 0 };

	parts->page->failed |= !graph.functions ||
			       !call_graph_add_branches(&graph, &query_counts(query)->branches);
	array_each (call, &graph.calls) {
		const struct function *functions = graph.functions->all.items;
		const struct call_site *site = &graph.sites.items[call->site];

		COUNT_COLUMN(&table, "event", true, call->event_kind);
		ROW_COLUMN(&table, "caller",
			   places_function(places, &functions[site->function].start));
		ROW_COLUMN(&table, "callee",
			   places_function(places, &functions[call->callee].start));
		ROW_COLUMN(&table, "file", places_text(places, site->line.file));
		COUNT_COLUMN(&table, "line", true, site->line.line);
		COUNT_COLUMN(&table, "count", true, call->tally.count);
		COUNT_COLUMN(&table, "weight", true, call->tally.weight);
		table_end_row(&table);
	}
	call_graph_free(&graph);
	table_put_object(&table, part_begin(parts), "calls");
	part_end(parts, "calls");
}
