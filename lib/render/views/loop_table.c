/* SPDX-License-Identifier: MIT */
/* The table of `pebt loops`. */
#include "render/views/answers.h"

#include <inttypes.h>

#include "program/program.h"
#include "render/views/view.h"

struct printing {
	struct loop_report report;
	struct distribution trips;
	bool failed;
};

/* A mean over a few sampled entries may be out by half, so it shows one digit. */
static void put_mean_trips(struct buffer *out, const struct loop *loop,
			   const struct pebt_event *event)
{
	double trips = loop_mean_trips(loop), unit = pow(10, floor(log10(fmax(trips, 1))));

	if (!isfinite(trips))
		return;
	if (loop->entries.count >= LEAST_ENTRIES || event_has_every_branch(event))
		put_format(out, "%.1f", trips);
	else
		put_format(out, "~%.0f", round(trips / unit) * unit);
}

/* Such as "5" or "2 to 9, median 4; 20% too long to see". */
static void put_trips_of_a_run(struct buffer *out, const struct distribution *trips)
{
	double cut_off = 100 * (1 - trips->covered);

	if (!trips->whole) {
		put_plain(out, trips->begun ? "too long to see" : "");
		return;
	}
	put_grouped(out, distribution_percentile(trips, 0));
	if (trips->values.count > 1) {
		put_plain(out, " to ");
		put_grouped(out, distribution_percentile(trips, 100));
		put_plain(out, ", median ");
		put_grouped(out, distribution_percentile(trips, 50));
	}
	if (cut_off >= 0.5)
		put_format(out, "; %.0f%% too long to see", cut_off);
}

void loop_measure_columns(struct result_table *table, const struct loop *loop)
{
	BOOLEAN_COLUMN(table, "irreducible", true, loop->is_irreducible);
	COUNT_COLUMN(table, "instructions", loop->instructions, loop->instructions,
		     SHOWN_IF_KNOWN("instructions", USEFUL), .after = "exit mispredicted");
	COUNT_COLUMN(table, "bytes", true, loop->bytes, SHOWN("bytes", DETAIL),
		     .after = "instructions");
	COUNT_COLUMN(table, "entries", true, loop->entries.count, SHOWN("entries", IMPORTANT));
	COUNT_COLUMN(table, "back_edges", true, loop->back_edges.count);
	REAL_COLUMN(table, "mean_trips", loop_mean_trips(loop));
	REAL_COLUMN(table, "cycles", loop_cycles_of_trip(loop),
		    SHOWN_IF_KNOWN("cycles", IMPORTANT));
	SHARE_COLUMN(table, "exit_mispredict_rate",
		     ratio_of(loop->exit_mispredicts, loop->exit_predictions),
		     SHOWN_IF_KNOWN("exit mispredicted", USEFUL));
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct loops *loops = printing->report.loops;
	const struct loop *loop = &loops->all.items[number];
	const struct distribution *trips = &printing->trips;
	bool has_calls =
		sampled_stacks_chained_kind(printing->report.stacks, loop->event_kind) != KEY_NONE;
	struct symbolized start = symbolize_in(loop->graph->dso, loop->start),
			  source = loop_source(loops, loop);
	struct source_origin origin = symbolize_origin(table->symbolizer, &source);

	printing->failed |=
		!episodes_distribution(&printing->report.walk.episodes, number, &printing->trips);
	SHARE_COLUMN(table, "share",
		     ratio_of(loop_report_work(&printing->report, number), ranking->total.weight));
	TEXT_COLUMN(table, "object", start.object);
	ADDRESS_COLUMN(table, "start", true, loop->start);
	TEXT_COLUMN(table, "addr_kind", address_kind_name(start.kind));
	symbol_columns(table, "", &start);
	line_columns(table, "", origin.line);
	inlining_columns(table, "", origin);
	COUNT_COLUMN(table, "depth", true, loop->depth, SHOWN("depth", DETAIL), .after = "bytes");
	ADDRESS_COLUMN(table, "parent", loop->parent != KEY_NONE,
		       loops->all.items[loop->parent].start);
	LABEL_COLUMN(table, put_mean_trips(&table->label, loop, ranking->event),
		     SHOWN("trips", ESSENTIAL), .is_numeric = true);
	loop_measure_columns(table, loop);
	COUNT_COLUMN(table, "whole_runs", trips->begun, trips->whole);
	SHARE_COLUMN(table, "covered_share", trips->begun ? trips->covered : NAN);
	percentile_columns(table, "trips_", trips);
	LIST_COLUMN(table, "trips", put_histogram(table, trips, "trips"));
	SHARE_COLUMN(table, "own_share", ratio_of(loop->instructions_run, ranking->total.weight));
	SHARE_COLUMN(table, NULL,
		     has_calls ? ratio_of(loop->instructions_run, ranking->total.weight) : NAN,
		     SHOWN_IF_KNOWN("self", IMPORTANT), .after = "share");
	ADDRESS_LABEL_COLUMN(table, &start, SHOWN("loop", ESSENTIAL));
	ORIGIN_LABEL_COLUMN(table, origin, SHOWN_IF_KNOWN("source", IMPORTANT));
	LABEL_COLUMN(table, put_trips_of_a_run(&table->label, trips),
		     SHOWN_IF_KNOWN("trips per entry", USEFUL), .is_own_text = true);
	TEXT_COLUMN(table, NULL, loop->is_irreducible ? "irreducible" : NULL,
		    SHOWN_IF_KNOWN("flow", DETAIL));
}

/* Gives whether any ranked loop has stacks or an order that could show its runs. */
static bool note_limits(const struct loop_report *report, const struct notes *notes)
{
	bool has_order = false, lacks_order = false, lacks_entries = false;

	array_each (ranking, &report->rankings) {
		array_each (number, &ranking->top) {
			lacks_order |= event_is_counted(ranking->event);
			has_order |= !event_is_counted(ranking->event);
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
		note(query_notes(query), "left out %" PRIu64 " of %" PRIu64 " ranges: %s",
		     loops->opaque_ranges, loops->ranges, why);
	return 0;
}

int loop_table_show(const struct document *document, struct pebt_query *query,
		    struct loop_request request, struct pebt_error *err)
{
	static const struct ranked_view view = { .describe = describe,
						 .counted = "ranges",
						 .rows = "loops",
						 .uses_stacks = true,
						 .shows_mispredicts = true };
	const struct loops *loops = program_loops(query);
	const char *function = request.function;
	struct printing printing = { .report = { .loops = loops,
						 .stacks = request.stacks,
						 .function = function,
						 .top = document->top,
						 .order = request.order } };
	struct loop_report *report = &printing.report;
	int ret = loops && sampled_stacks_group(request.stacks, CODE_BY_OBJECT) &&
				  loop_report_rank(report)
			  ? 0
			  : error_no_memory(err);

	if (ret == 0)
		ret = check_opaque_code(query, loops, "loops", err);
	if (ret == 0 && !rankings_total(&report->rankings).count)
		ret = nothing_to_show(
			err, "%s: no loop was seen to go round%s%s%s; `pebt blocks` shows what ran",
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
