/* SPDX-License-Identifier: MIT */

#include "render/views/branches_table.h"

#include "analysis/branches/penalties.h"
#include "render/views/ranked_table.h"
#include "render/views/stack_notes.h"
#include <inttypes.h>

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "count" },
	{ .name = "weight" },
	{ .name = "share" },
	{ .name = "mispredicts" },
	{ .name = "mispredict_rate" },
	{ .name = "cycles" },
	{ .name = "total_cycles" },
	{ .name = "kind" },
	ADDRESS_COLUMNS("from_"),
	ADDRESS_COLUMNS("to_"),
	LINE_COLUMNS("from_"),
	LINE_COLUMNS("to_"),
	{ .name = "taken_share" },
	{ .name = "targets" },
	{ .name = "target_share" },
	INLINING_COLUMNS("from_"),
	INLINING_COLUMNS("to_"),
	{ .name = "mispredict_penalty" },
	{ .name = "mispredict_cost" },
	{ 0 },
};

static void add_cost(struct table_printer *table, const struct branch_row *row)
{
	double cost = row->penalty * (double)row->tally.mispredicts;

	table_real(table, row->penalty);
	table_number(table, cost < (double)INT64_MAX,
		     cost < (double)INT64_MAX ? (uint64_t)cost : 0);
}

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct branch_report *report = context;
	struct branch_row row = branch_report_row(report, number);
	const struct tally *tally = &row.tally;

	table_number(table, true, tally->count);
	table_number(table, true, tally->weight);
	table_share(table, tally->weight, ranking->total.weight);
	table_mispredicts(table, tally);
	table_mean(table, tally->cycles, tally->timed);
	table_number(table, tally->timed, tally->cycles);
	table_text(table, branch_type_name(row.type));
	table_address_fields(table, report->symbolizer, &row.from);
	table_address_fields(table, report->symbolizer, &row.to);
	table_line_fields(table, row.from_origin.line);
	table_line_fields(table, row.to_origin.line);
	table_share(table, row.outcome.taken, row.outcome.reached);
	table_number(table, row.outcome.targets, row.outcome.targets);
	table_share(table, row.target_weight, row.outcome.all_targets);
	table_inlining_fields(table, report->symbolizer, row.from_origin);
	table_inlining_fields(table, report->symbolizer, row.to_origin);
	add_cost(table, &row);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "count", .is_numeric = true },
	MISPREDICT_COLUMNS,
	{ .name = "penalty", .is_numeric = true, .is_optional = true },
	{ .name = "cost", .is_numeric = true, .is_optional = true },
	{ .name = "cycles", .is_numeric = true, .is_optional = true },
	{ .name = "kind", .is_optional = true },
	{ .name = "taken", .is_numeric = true, .is_optional = true },
	{ .name = "targets", .is_numeric = true, .is_optional = true },
	{ .name = "from" },
	{ .name = "to" },
	{ .name = "source", .is_optional = true },
	{ 0 },
};

static void add_targets(struct table_printer *table, const struct branch_report *report,
			const struct branch_row *row)
{
	struct buffer *cell = table_begin_cell(table);

	put_address_label(cell, report->symbolizer, &row->to, true);
	if (row->other_targets)
		put_format(cell, " and %" PRIu32 " more", row->other_targets);
	table_end_cell(table);
}

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	const struct branch_report *report = context;
	struct branch_row row = branch_report_row(report, number);
	struct outcome outcome = row.outcome;

	table_number(table, true, row.tally.count);
	table_mispredicts(table, &row.tally);
	add_cost(table, &row);
	table_mean(table, row.tally.cycles, row.tally.timed);
	table_text(table, branch_type_name(row.type));
	if (outcome.reached)
		table_share(table, outcome.taken, outcome.reached);
	else
		table_share(table, row.target_weight, outcome.all_targets);
	table_number(table, outcome.targets, outcome.targets);
	table_address_label(table, report->symbolizer, &row.from);
	add_targets(table, report, &row);
	table_origin_label(table, row.from_origin);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return branch_table_tally(((const struct branch_report *)context)->table, number).weight;
}

static void note_caveats(const struct branch_counts *counts, const struct notes *notes)
{
	note_artefacts(notes, counts, " (--raw counts them)");
	note_attribution(notes, counts);
	for (uint32_t kind = 0; kind < counts->kinds.count; kind++) {
		const struct pebt_event *event = identities_event(counts->identities, kind);

		if (counts->kinds.items[kind].samples && event_why_no_ranges(event))
			note(notes, "%s gives no taken shares: %s", event_label(event),
			     event_why_no_ranges(event));
	}
}

int branches_table_show(const struct document *document, struct pebt_query *query,
			struct branch_report report, struct pebt_error *err)
{
	static const char *const things[] = { [BY_BRANCH] = "distinct branches",
					      [BY_FUNCTION] = "pairs of functions",
					      [BY_OBJECT] = "pairs of objects" };
	enum branch_order order = report.order;
	const struct ranked_view view = { .data_columns = data_columns,
					  .add_data = add_data,
					  .text_columns = text_columns,
					  .add_text = add_text,
					  .weight_of = weight_of,
					  .counted = "entries",
					  .rows = things[report.grouping],
					  .uses_stacks = true };
	struct penalties penalties = { 0 };
	struct tally total;
	int ret;

	report.top = document->top;
	report.symbolizer = query_symbolizer(query);
	note_caveats(query_counts(query), query_notes(query));
	if (!branch_table_count(&query_counts(query)->branches))
		return explain_no_branches(query, "branches", err);
	ret = order == ORDER_MISPREDICT_COST ? penalties_join(&penalties, query, err) : 0;
	if (ret == 0 && order == ORDER_MISPREDICT_COST)
		ret = penalties_finish(&penalties, err);
	report.penalties = penalties.cycles.items;
	if (ret == 0 && !branch_report_make(&report, query_counts(query)))
		ret = error_no_memory(err);
	total = rankings_total(&report.rankings);
	if (order == ORDER_MISPREDICT_COST && total.predictions && !total.timed)
		note(query_notes(query),
		     "there are no cycle counts to measure a cost by, so the rows "
		     "are in order of mispredicts");
	if (order_is_by_mispredicts(order))
		note_if_unmeasured(query_notes(query), total.predictions, "prediction");
	if (order == ORDER_MEAN_CYCLES || order == ORDER_TOTAL_CYCLES)
		note_if_unmeasured(query_notes(query), total.timed, "cycle count");
	if (report.of_unknown_kind)
		note(query_notes(query),
		     "left out %" PRIu64 " entries of unknown kind, since their code is missing",
		     report.of_unknown_kind);
	if (ret == 0 && report.kinds && !total.count)
		ret = nothing_to_show(err, "%s: nothing to show: no branch is of that kind",
				      query_name(query));
	if (ret == 0)
		ret = ranked_table_show(document, query, &report.rankings, &view, &report, err);
	branch_report_free(&report);
	penalties_free(&penalties);
	return ret;
}
