/* SPDX-License-Identifier: MIT */
#include "render/views/loop_table.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/loops/loop_report.h"
#include "render/views/distributions.h"
#include "render/views/ranked_table.h"

struct printing {
	struct loop_report report;
	struct symbolizer *symbolizer;
	struct distribution trips;
	bool failed;
};

static const struct loop *loop_of(struct printing *printing, uint32_t number)
{
	printing->failed |=
		!episodes_distribution(&printing->report.walk.episodes, number, &printing->trips);
	return &printing->report.loops->all.items[number];
}

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "share" },
	{ .name = "object" },
	{ .name = "start" },
	{ .name = "addr_kind" },
	{ .name = "symbol" },
	{ .name = "offset" },
	LINE_COLUMNS(""),
	INLINING_COLUMNS(""),
	{ .name = "depth" },
	{ .name = "parent" },
	{ .name = "irreducible" },
	{ .name = "instructions" },
	{ .name = "bytes" },
	{ .name = "entries" },
	{ .name = "back_edges" },
	{ .name = "mean_trips" },
	{ .name = "cycles" },
	{ .name = "exit_mispredict_rate" },
	{ .name = "whole_runs" },
	{ .name = "covered_share" },
	PERCENTILE_COLUMNS("trips_"),
	{ .name = "trips" },
	{ 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct loops *loops = printing->report.loops;
	const struct loop *loop = loop_of(printing, number);
	struct symbolized start = symbolize_in(loop->graph->dso, loop->start),
			  source = loop_source(loops, loop);
	struct source_origin origin = symbolize_origin(printing->symbolizer, &source);

	table_share(table, loop->instructions_run, ranking->total.weight);
	table_text(table, start.object);
	table_address(table, true, loop->start);
	table_text(table, address_kind_name(start.kind));
	table_symbol_fields(table, printing->symbolizer, &start);
	table_line_fields(table, origin.line);
	table_inlining_fields(table, printing->symbolizer, origin);
	table_number(table, true, loop->depth);
	table_address(table, loop->parent != KEY_NONE,
		      loop->parent != KEY_NONE ? loops->all.items[loop->parent].start : 0);
	table_bool(table, loop->is_irreducible);
	table_number(table, loop->instructions, loop->instructions);
	table_number(table, true, loop->bytes);
	table_number(table, true, loop->entries.count);
	table_number(table, true, loop->back_edges.count);
	table_real(table, loop_mean_trips(loop));
	table_real(table, loop_cycles_of_trip(loop));
	table_share(table, loop->exit_mispredicts, loop->exit_predictions);
	table_number(table, printing->trips.begun, printing->trips.whole);
	table_covered_share(table, &printing->trips);
	table_percentiles(table, &printing->trips);
	table_histogram(table, &printing->trips, "trips");
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "trips", .is_numeric = true },
	{ .name = "entries", .is_numeric = true },
	{ .name = "cycles", .is_numeric = true, .is_optional = true },
	{ .name = "exit mispredicted", .is_numeric = true, .is_optional = true },
	{ .name = "insns", .is_numeric = true, .is_optional = true },
	{ .name = "bytes", .is_numeric = true },
	{ .name = "depth", .is_numeric = true },
	{ .name = "start" },
	{ .name = "source", .is_optional = true },
	{ .name = "trips of a run", .is_optional = true },
	{ .name = "flow", .is_optional = true },
	{ 0 },
};

/* A mean over a few sampled entries may be out by half, so it shows one digit. */
static void add_mean_trips(struct table_printer *table, const struct loops *loops,
			   const struct loop *loop)
{
	const struct pebt_event *event =
		identities_event(loops->roles->blocks->counts->identities, loop->event_kind);
	double trips = loop_mean_trips(loop), unit;

	if (isnan(trips) || loop->entries.count >= LEAST_ENTRIES || event_has_every_branch(event)) {
		table_real(table, trips);
		return;
	}
	unit = pow(10, floor(log10(fmax(trips, 1))));
	put_format(table_begin_cell(table), "~%.0f", round(trips / unit) * unit);
	table_end_cell(table);
}

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	struct printing *printing = context;
	const struct loop *loop = loop_of(printing, number);
	struct symbolized start = symbolize_in(loop->graph->dso, loop->start),
			  source = loop_source(printing->report.loops, loop);

	add_mean_trips(table, printing->report.loops, loop);
	table_number(table, true, loop->entries.count);
	table_real(table, loop_cycles_of_trip(loop));
	table_share(table, loop->exit_mispredicts, loop->exit_predictions);
	table_number(table, loop->instructions, loop->instructions);
	table_number(table, true, loop->bytes);
	table_number(table, true, loop->depth);
	table_address_label(table, printing->symbolizer, &start);
	table_origin_label(table, symbolize_origin(printing->symbolizer, &source));
	table_distribution_label(table, &printing->trips);
	table_text(table, loop->is_irreducible ? "irreducible" : NULL);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct printing *)context)->report.loops->all.items[number].instructions_run;
}

/* Gives whether any ranked loop has stacks or an order that could show its runs. */
static bool note_limits(const struct loop_report *report, const struct notes *notes)
{
	bool has_order = false, lacks_order = false, lacks_entries = false;

	array_each (ranking, &report->rankings) {
		array_each (number, &ranking->top) {
			*(event_is_counted(ranking->event) ? &lacks_order : &has_order) = true;
			lacks_entries |= !report->loops->all.items[*number].entries.count &&
					 report->is_measured.items[*number];
		}
	}
	if (lacks_order)
		note(notes, "counts give only the mean trips; `pebt record -b` or `--exact "
			    "--ordered` gives their distribution");
	if (lacks_entries)
		note(notes, "a loop that was never seen to be entered has no mean trips; it is "
			    "likely to have very many");
	return has_order;
}

int check_opaque_code(const struct pebt_query *query, const struct loops *loops, const char *things,
		      struct pebt_error *err)
{
	static const char why[] = "without the code or its functions, a loop cannot be told from "
				  "calls and returns; give the files with --binary";

	if (loops->opaque_ranges == loops->ranges)
		return nothing_to_show(err, "%s: no %s to show: %s", query_name(query), things,
				       why);
	if (loops->opaque_ranges)
		note(query_notes(query),
		     "%" PRIu64 " of %" PRIu64 " ranges were not searched for loops: %s",
		     loops->opaque_ranges, loops->ranges, why);
	return 0;
}

int loop_table_show(const struct document *document, struct pebt_query *query,
		    const struct loops *loops, const char *function, struct pebt_error *err)
{
	static const struct ranked_view view = { .data_columns = data_columns,
						 .add_data = add_data,
						 .text_columns = text_columns,
						 .add_text = add_text,
						 .weight_of = weight_of,
						 .counted = "ranges",
						 .rows = "loops",
						 .uses_stacks = true };
	struct printing printing = {
		.report = { .loops = loops, .function = function, .top = document->top },
		.symbolizer = query_symbolizer(query)
	};
	struct loop_report *report = &printing.report;
	int ret = loop_report_rank(report) ? 0 : error_no_memory(err);

	if (ret == 0)
		ret = check_opaque_code(query, loops, "loops", err);
	if (ret == 0 && !rankings_total(&report->rankings).count)
		ret = nothing_to_show(err,
				      "%s: no loop was seen to go round%s%s%s; `pebt hot` gives "
				      "the whole names of those that ran",
				      query_name(query), function ? " in a function '" : "",
				      function ? function : "", function ? "'" : "");
	if (ret == 0 && note_limits(report, query_notes(query)))
		ret = loop_report_find_trips(report, query, err);
	if (ret == 0)
		ret = ranked_table_show(document, query, &report->rankings, &view, &printing, err);
	array_free(&printing.trips.values);
	loop_report_free(report);
	return printing.failed ? error_no_memory(err) : ret;
}
