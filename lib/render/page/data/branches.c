/* SPDX-License-Identifier: MIT */
#include "render/page/data/branches.h"

#include <math.h>

#include "analysis/branches/branches.h"
#include "program/calls/call_graph.h"
#include "program/program.h"
#include "render/page/data/columns.h"

/* Of a conditional branch, or of an indirect one's targets. Three digits are all that a page shows.
 */
static double taken_share(const struct branch_row *row)
{
	double share = row->outcome.reached
			       ? (double)row->outcome.taken / (double)row->outcome.reached
			       : (double)row->tally.weight / (double)row->outcome.all_targets;

	return round(1000 * share) / 1000;
}

static void add_branch(struct columns *table, struct places *places,
		       const struct branch_report *report, uint32_t number)
{
	struct branch_row row = branch_report_row(report, number);

	column_number(table, "event", branch_table_branch(report->table, number).event_kind);
	column_reference(table, "from", places_add(places, &row.from, true));
	column_reference(table, "to", places_add(places, &row.to, true));
	column_text(table, "kind", branch_type_name(row.type));
	column_number(table, "count", row.tally.count);
	column_number(table, "weight", row.tally.weight);
	column_number(table, "mispredicts", row.tally.mispredicts);
	column_number(table, "predictions", row.tally.predictions);
	column_number(table, "cycles", row.tally.cycles);
	column_number(table, "timed", row.tally.timed);
	column_real(table, "taken", taken_share(&row));
	column_number(table, "targets", row.outcome.targets);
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
	struct columns table = { 0 };
	sort_list order = { 0 };

	if (branch_report_make(&report, query_counts(query)) && order_by_source(&report, &order))
		array_each (item, &order)
			add_branch(&table, places, &report, (uint32_t)item->value);
	else
		parts->page->failed = true;
	array_free(&order);
	branch_report_free(&report);
	columns_finish(&table, part_begin(parts), "branches");
	part_end(parts, "branches");
}

void calls_put(struct parts *parts, struct places *places, struct pebt_query *query)
{
	struct call_graph graph = { .functions = program_functions(query) };
	struct columns table = { 0 };

	parts->page->failed |= !graph.functions ||
			       !call_graph_add_branches(&graph, &query_counts(query)->branches);
	array_each (call, &graph.calls) {
		const struct function *functions = graph.functions->all.items;
		const struct call_site *site = &graph.sites.items[call->site];

		column_number(&table, "event", call->event_kind);
		column_reference(&table, "caller",
				 places_function(places, &functions[site->function].start));
		column_reference(&table, "callee",
				 places_function(places, &functions[call->callee].start));
		column_reference(&table, "file", places_text(places, site->line.file));
		column_number(&table, "line", site->line.line);
		column_number(&table, "count", call->tally.count);
		column_number(&table, "weight", call->tally.weight);
	}
	call_graph_free(&graph);
	columns_finish(&table, part_begin(parts), "calls");
	part_end(parts, "calls");
}
