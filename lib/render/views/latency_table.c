/* SPDX-License-Identifier: MIT */
/* The table of `pebt latency`. */
#include "render/views/answers.h"

#include "program/program.h"
#include "render/views/view.h"

struct printing {
	struct latency_report report;
	bool is_between;
	struct distribution times;
	bool failed;
};

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct latency_report *report = &printing->report;
	const struct latency_row *row = &report->rows.items[number];
	const struct distribution *times = &printing->times;
	bool has_cycles = report->clock.kinds.items[row->event_kind].unit == CLOCK_CYCLES;
	struct symbolized from = symbolize(table->symbolizer, row->from), to = { 0 };

	if (printing->is_between)
		to = symbolize(table->symbolizer, row->to);
	printing->failed |= !episodes_distribution(&report->episodes, number, &printing->times);
	SHARE_COLUMN(table, "share", ratio_of(row->starts.weight, ranking->total.weight));
	COUNT_COLUMN(table, "count", true, row->starts.count, SHOWN("count", USEFUL));
	COUNT_COLUMN(table, "whole", true, times->whole, SHOWN("timed", DETAIL));
	SHARE_COLUMN(table, "covered_share", times->begun ? times->covered : NAN,
		     SHOWN("measured", ESSENTIAL));
	REAL_COLUMN(table, "mean", times->whole ? distribution_mean(times) : NAN,
		    SHOWN("mean", IMPORTANT));
	percentile_columns(table, NULL, times);
	TEXT_COLUMN(table, "unit", has_cycles ? "cycles" : "instructions",
		    SHOWN("unit", ESSENTIAL));
	address_columns(table, "", &from);
	line_columns(table, "", symbolized_line(&from));
	address_columns(table, "to_", &to);
	LIST_COLUMN(table, "times", put_histogram(table, times, "time"));
	ADDRESS_LABEL_COLUMN(table, &from,
			     SHOWN(printing->is_between ? "from" : "function", ESSENTIAL));
	if (printing->is_between)
		ADDRESS_LABEL_COLUMN(table, &to, SHOWN("to", ESSENTIAL));
	ORIGIN_LABEL_COLUMN(table, symbolize_origin(table->symbolizer, &from),
			    SHOWN_IF_KNOWN("source", USEFUL));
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
	const struct ranked_view view = { .describe = describe,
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
	if (report->untimed)
		note(query_notes(query),
		     "functions with no call that was seen whole come last, though they may be the "
		     "slowest; there are %zu",
		     report->untimed);
	if (report->is_rounded)
		note(query_notes(query),
		     "time is known only at taken branches, so it includes all of "
		     "the range that an address lies within");
	return ranked_table_show(document, query, &report->rankings, &view, printing, err);
}

int latency_table_show(const struct document *document, struct pebt_query *query,
		       struct latency_request request, struct pebt_error *err)
{
	struct printing printing = { .report = { .top = document->top, .order = request.order },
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
