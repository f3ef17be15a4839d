/* SPDX-License-Identifier: MIT */
#include "render/views/latency_table.h"

#include <math.h>

#include "analysis/latency/latency.h"
#include "program/program.h"
#include "render/views/distributions.h"
#include "render/views/ranked_table.h"
#include "render/views/stack_notes.h"

struct printing {
	struct latency_report report;
	struct symbolizer *symbolizer;
	bool is_between;
	struct distribution times;
	bool failed;
};

static const struct latency_row *add_measures(struct table_printer *table,
					      struct printing *printing, uint32_t number)
{
	const struct latency_row *row = &printing->report.rows.items[number];
	const struct distribution *times = &printing->times;

	printing->failed |=
		!episodes_distribution(&printing->report.episodes, number, &printing->times);
	table_number(table, true, row->starts.count);
	table_number(table, true, times->whole);
	table_covered_share(table, times);
	table_real(table, times->whole ? distribution_mean(times) : NAN);
	table_percentiles(table, times);
	table_text(table, printing->report.clock.kinds.items[row->event_kind].unit == CLOCK_CYCLES
				  ? "cycles"
				  : "instructions");
	return row;
}

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "share" },
	{ .name = "count" },
	{ .name = "whole" },
	{ .name = "covered_share" },
	{ .name = "mean" },
	PERCENTILE_COLUMNS(""),
	{ .name = "unit" },
	ADDRESS_COLUMNS(""),
	LINE_COLUMNS(""),
	ADDRESS_COLUMNS("to_"),
	{ .name = "times" },
	{ 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct latency_row *row = &printing->report.rows.items[number];
	struct symbolized from = symbolize(printing->symbolizer, row->from),
			  to = printing->is_between ? symbolize(printing->symbolizer, row->to)
						    : (struct symbolized){ 0 };

	table_share(table, row->starts.weight, ranking->total.weight);
	add_measures(table, printing, number);
	table_address_fields(table, printing->symbolizer, &from);
	table_line_fields(table, symbolized_line(&from));
	table_address_fields(table, printing->symbolizer, &to);
	table_histogram(table, &printing->times, "time");
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "count", .is_numeric = true },
	{ .name = "seen whole", .is_numeric = true },
	{ .name = "covers", .is_numeric = true },
	{ .name = "mean", .is_numeric = true },
	PERCENTILE_COLUMNS(""),
	{ .name = "unit" },
	{ .name = "from" },
	{ .name = "to", .is_optional = true },
	{ .name = "source", .is_optional = true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	struct printing *printing = context;
	const struct latency_row *row = add_measures(table, printing, number);
	struct symbolized from = symbolize(printing->symbolizer, row->from), to;

	table_address_label(table, printing->symbolizer, &from);
	if (printing->is_between) {
		to = symbolize(printing->symbolizer, row->to);
		table_address_label(table, printing->symbolizer, &to);
	} else {
		table_unknown(table);
	}
	table_origin_label(table, symbolize_origin(printing->symbolizer, &from));
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct printing *)context)->report.rows.items[number].starts.weight;
}

static int check_units(const struct pebt_query *query, const struct range_clock *clock,
		       struct pebt_error *err)
{
	bool has_unit = false, counts_instructions = false;

	array_each (kind, &clock->kinds) {
		has_unit |= kind->unit != CLOCK_NONE;
		counts_instructions |= kind->unit == CLOCK_INSTRUCTIONS;
	}
	if (counts_instructions && !clock->needs_cycles)
		note(query_notes(query),
		     "these branches have no cycle counts, so the times are in instructions");
	return has_unit ? 0
			: nothing_to_show(
				  err,
				  "%s: no latency to show: that takes stacks with every call and "
				  "return, as `pebt record -b` and `--exact --ordered` give",
				  query_name(query));
}

static int explain_no_rows(const struct pebt_query *query, struct latency_request request,
			   struct pebt_error *err)
{
	if (request.from)
		return nothing_to_show(
			err, "%s: no range runs through '%s'; `pebt blocks` shows what ran",
			query_name(query), request.from);
	if (request.function)
		return nothing_to_show(
			err,
			"%s: no call of that function was seen; `pebt calls` shows those that were",
			query_name(query));
	return nothing_to_show(err, "%s: none of its branches is known to be a call",
			       query_name(query));
}

static int show(const struct document *document, struct pebt_query *query,
		struct latency_request request, struct printing *printing, struct pebt_error *err)
{
	const struct ranked_view view = { .data_columns = data_columns,
					  .add_data = add_data,
					  .text_columns = text_columns,
					  .add_text = add_text,
					  .weight_of = weight_of,
					  .counted = request.from ? "starts" : "calls",
					  .rows = request.from ? "stretches" : "functions",
					  .uses_stacks = true };
	struct latency_report *report = &printing->report;
	int ret = check_units(query, &report->clock, err);

	if (ret == 0)
		ret = request.from ? latency_between(report, query, request.from, request.to, err)
				   : latency_of_calls(report, query, request.function, err);
	if (ret != 0)
		return ret;
	if (!rankings_total(&report->rankings).count)
		return explain_no_rows(query, request, err);
	if (report->is_rounded)
		note(query_notes(query),
		     "time is known only at taken branches, so it includes all of "
		     "the range that an address lies within");
	return ranked_table_show(document, query, &report->rankings, &view, printing, err);
}

int latency_table_show(const struct document *document, struct pebt_query *query,
		       struct latency_request request, struct pebt_error *err)
{
	struct printing printing = { .report.top = document->top,
				     .symbolizer = query_symbolizer(query),
				     .is_between = request.from };
	const struct branch_roles *roles;
	int ret;

	if (!branch_table_count(&query_counts(query)->branches))
		return explain_no_branches(query, "latency", err);
	roles = program_roles(query);
	ret = roles && range_clock_make(&printing.report.clock, roles)
		      ? show(document, query, request, &printing, err)
		      : error_no_memory(err);
	array_free(&printing.times.values);
	latency_report_free(&printing.report);
	return printing.failed ? error_no_memory(err) : ret;
}
