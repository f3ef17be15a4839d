/* SPDX-License-Identifier: MIT */
#include "render/views/thread_table.h"

#include "base/error.h"
#include "render/views/ranked_table.h"
#include "render/views/stack_notes.h"

static const struct table_column data_columns[] = {
	{ .name = "event" }, { .name = "events" },
	{ .name = "share" }, { .name = "samples" },
	{ .name = "pid" },   { .name = "tid" },
	{ .name = "comm" },  { .name = "recording" },
	{ .name = "unit" },  { 0 },
};

static void add_identity(struct table_printer *table, const struct thread_report *report,
			 const struct thread_row *row)
{
	table_id(table, row->has_ids, row->pid);
	table_id(table, row->has_ids && !report->by_process, row->tid);
	table_text(table, row->comm);
}

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct thread_report *report = context;
	const struct thread_row *row = &report->rows.items[number];

	table_number(table, true, row->tally.weight);
	table_share(table, row->tally.weight, ranking->total.weight);
	table_number(table, true, row->tally.count);
	add_identity(table, report, row);
	table_id(table, true, row->recording);
	table_text(table, unit_of_events(ranking->event, report->lacks_periods));
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	EVENTS_COLUMN,
	{ .name = "samples", .is_numeric = true },
	{ .name = "pid", .is_numeric = true },
	{ .name = "tid", .is_numeric = true, .is_optional = true },
	{ .name = "name" },
	{ .name = "recording", .is_numeric = true, .is_optional = true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	const struct thread_report *report = context;
	const struct thread_row *row = &report->rows.items[number];

	table_events(table, row->tally.weight);
	table_number(table, true, row->tally.count);
	add_identity(table, report, row);
	table_id(table, report->identities->catalog->recordings.count > 1, row->recording);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct thread_report *)context)->rows.items[number].tally.weight;
}

int thread_table_show(const struct document *document, const struct pebt_query *query,
		      struct thread_report *report, struct pebt_error *err)
{
	const struct ranked_view view = {
		.data_columns = data_columns,
		.add_data = add_data,
		.text_columns = text_columns,
		.add_text = add_text,
		.weight_of = weight_of,
		.counted = "samples",
		.rows = report->by_process ? "processes" : "threads",
		.lacks_periods = report->lacks_periods,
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
