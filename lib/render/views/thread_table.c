/* SPDX-License-Identifier: MIT */
/* The table of `pebt hot --by thread` and `--by process`. */
#include "render/views/answers.h"

#include "base/error.h"
#include "render/views/ranked_table.h"
#include "render/views/stack_notes.h"

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	const struct thread_report *report = context;
	const struct thread_row *row = &report->rows.items[number];
	const char *unit = unit_of_events(ranking->event, report->lacks_periods);

	COUNT_COLUMN(table, "events", true, row->tally.weight, SHOWN_AS_EVENTS(unit));
	SHARE_COLUMN(table, "share", ratio_of(row->tally.weight, ranking->total.weight));
	COUNT_COLUMN(table, "samples", true, row->tally.count, SHOWN("samples", USEFUL));
	ID_COLUMN(table, "pid", row->has_ids, row->pid, SHOWN("pid", ESSENTIAL));
	ID_COLUMN(table, "tid", row->has_ids && !report->by_process, row->tid,
		  SHOWN_IF_KNOWN("tid", ESSENTIAL));
	TEXT_COLUMN(table, "comm", row->comm, SHOWN("name", ESSENTIAL));
	ID_COLUMN(table, "recording", true, row->recording, .importance = IMPORTANT,
		  .heading =
			  report->identities->catalog->recordings.count > 1 ? "recording" : NULL);
	TEXT_COLUMN(table, "unit", unit);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct thread_report *)context)->rows.items[number].tally.weight;
}

int thread_table_show(const struct document *document, const struct pebt_query *query,
		      struct thread_report *report, struct pebt_error *err)
{
	const struct ranked_view view = {
		.describe = describe,
		.weight_of = weight_of,
		.counted = "samples",
		.rows = report->by_process ? "processes" : "threads",
	};

	for (uint32_t kind = 0; !report->by_process && kind < query_identities(query)->events.count;
	     kind++)
		if (event_is_counted(pebt_query_event(query, kind)))
			return nothing_to_show(err,
					       "%s: exact counts are of whole processes; use --by "
					       "process, or record with --exact --ordered",
					       query_name(query));
	if (!report->rows.count)
		return nothing_to_show(err, "%s: nothing to show: %s", query_name(query),
				       query_why_empty(query));
	return thread_report_rank(report)
		       ? ranked_table_show(document, query, &report->rankings, &view, report, err)
		       : error_no_memory(err);
}
