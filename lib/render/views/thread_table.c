/* SPDX-License-Identifier: MIT */
/* The table of `pebt hot --by thread` and `--by process`. */
#include "render/views/answers.h"

#include "base/error.h"
#include "render/views/view.h"

static void thread_columns(struct result_table *table, const struct thread_report *report,
			   const struct thread_row *row)
{
	ID_COLUMN(table, "pid", row->has_ids, row->pid, SHOWN("pid", ESSENTIAL));
	ID_COLUMN(table, "tid", row->has_ids && report->grouping == GROUP_BY_THREAD, row->tid,
		  SHOWN_IF_KNOWN("tid", ESSENTIAL));
	TEXT_COLUMN(table, "comm", row->comm, SHOWN("name", ESSENTIAL));
}

static void region_columns(struct result_table *table, const struct pebt_recording *recording,
			   const struct thread_row *row)
{
	const struct pebt_region *region = region_numbered(recording, row->region);
	const struct pebt_region *parent =
		region ? region_numbered(recording, region_parent(recording, row->region)) : NULL;

	COUNT_COLUMN(table, "total_events", true, row->total_weight);
	COUNT_COLUMN(table, NULL, row->total_weight > row->tally.weight, row->total_weight,
		     SHOWN_IF_KNOWN("with nested", IMPORTANT));
	COUNT_COLUMN(table, "entries", region, region ? region->entries : 0,
		     SHOWN("entries", IMPORTANT));
	TEXT_COLUMN(table, "region", region ? region->name : NULL, SHOWN("region", ESSENTIAL));
	TEXT_COLUMN(table, "parent", parent ? parent->name : NULL,
		    SHOWN_IF_KNOWN("within", ESSENTIAL));
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	const struct thread_report *report = context;
	const struct thread_row *row = &report->rows.items[number];
	const char *unit = unit_of_events(ranking->event, report->lacks_periods);

	COUNT_COLUMN(table, "events", true, row->tally.weight, SHOWN_AS_EVENTS(unit));
	SHARE_COLUMN(table, "share", ratio_of(row->tally.weight, ranking->total.weight));
	COUNT_COLUMN(table, "samples", true, row->tally.count);
	COUNT_COLUMN(table, NULL, !event_is_exact(ranking->event), row->tally.count,
		     SHOWN_IF_KNOWN("samples", USEFUL));
	if (report->grouping == GROUP_BY_REGION)
		region_columns(table,
			       catalog_recording(report->identities->catalog, row->recording), row);
	else
		thread_columns(table, report, row);
	ID_COLUMN(table, "recording", true, row->recording, .importance = IMPORTANT,
		  .heading =
			  report->identities->catalog->recordings.count > 1 ? "recording" : NULL);
	TEXT_COLUMN(table, "unit", unit);
}

static bool has_regions(const struct catalog *catalog)
{
	for (uint32_t number = 0; number < catalog->recordings.count; number++)
		if (catalog_recording(catalog, number)->region_count)
			return true;
	return false;
}

static bool lacks_threads(const struct thread_report *report)
{
	array_each (row, &report->rows)
		if (!recording_has_threads(
			    catalog_recording(report->identities->catalog, row->recording)))
			return true;
	return false;
}

int thread_table_show(const struct document *document, const struct pebt_query *query,
		      struct thread_report *report, struct pebt_error *err)
{
	static const char *const things[] = { [GROUP_BY_THREAD] = "threads",
					      [GROUP_BY_PROCESS] = "processes",
					      [GROUP_BY_REGION] = "regions" };
	const struct ranked_view view = { .describe = describe, .rows = things[report->grouping] };

	if (report->grouping == GROUP_BY_THREAD && lacks_threads(report))
		return nothing_to_show(err,
				       "%s: its exact counts are of whole processes; use --by "
				       "process, or record it again",
				       query_name(query));
	if (report->grouping == GROUP_BY_REGION && !has_regions(query_catalog(query)))
		return nothing_to_show(
			err, "%s: it has no regions; `pebt record --within FUNCTION` makes some",
			query_name(query));
	if (!report->rows.count)
		return nothing_to_show(err, "%s: nothing to show: %s", query_name(query),
				       query_why_empty(query));
	return thread_report_rank(report)
		       ? ranked_table_show(document, query, &report->rankings, &view, report, err)
		       : error_no_memory(err);
}
