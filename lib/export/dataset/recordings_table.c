/* SPDX-License-Identifier: MIT */
#include "export/dataset/tables.h"
#include "model/extent.h"

enum {
	NS_PER_US = 1000
};

static bool any_event(const struct pebt_recording *recording,
		      bool (*is_such)(const struct pebt_event *event))
{
	for (uint32_t i = 0; i < recording->event_count; i++)
		if (is_such(recording->events[i]))
			return true;
	return false;
}

static void describe(struct result_table *table, const struct row_source *source,
		     struct time_span times, bool is_selection)
{
	const struct pebt_recording *recording = source->recording;
	const struct pebt_cpu *cpu = recording->cpu;
	const struct pebt_query *query = source->query;

	recording_columns(table, source);
	TEXT_COLUMN(table, "architecture", cpu->architecture);
	TEXT_COLUMN(table, "cpu_id", cpu->identifier);
	COUNT_COLUMN(table, "cpus", cpu->count.origin, cpu->count.value);
	TEXT_COLUMN(table, "kernel", recording->kernel);
	TEXT_COLUMN(table, "source", recording->source);
	TEXT_COLUMN(table, "command", recording->command);
	TEXT_COLUMN(table, "isa", recording->isa);
	TEXT_COLUMN(table, "within", recording->within);
	TEXT_COLUMN(table, "ending", ending_name(recording));
	TIME_COLUMN(table, "start_time", recording->start_time, recording->start_time / NS_PER_US);
	COUNT_COLUMN(table, "time_origin", recording->time_origin, recording->time_origin);
	COUNT_COLUMN(table, "duration", times.first <= times.last, times.last - times.first);
	COUNT_COLUMN(table, "samples", true,
		     recording_has_counts(recording) ? query_samples(query)
						     : query_amount(query).samples);
	COUNT_COLUMN(table, "branches", true, query_entries(query));
	/* A selection passes over chunks, and the losses that they tell of. */
	COUNT_COLUMN(table, "lost", !is_selection, source->lost);
	BOOLEAN_COLUMN(table, "software_made", true,
		       any_event(recording, event_has_software_branches));
	BOOLEAN_COLUMN(table, "time_shared", true, any_event(recording, event_is_time_shared));
	BOOLEAN_COLUMN(table, "redacted", true, recording->flags & PEBT_RECORDING_REDACTED);
	BOOLEAN_COLUMN(table, "selected", true, is_selection || recording_cut(recording).samples);
	BOOLEAN_COLUMN(table, "complete", true,
		       !query_is_damaged(query) && !(recording->flags & PEBT_RECORDING_RECOVERED));
}

int write_recordings_table(struct table_file *table, const struct row_source *source,
			   struct time_span times, bool is_selection, struct pebt_error *err)
{
	struct parquet file = { .table.is_blank = true };
	int ret;

	describe(&file.table, source, times, is_selection);
	ret = parquet_begin(&file, &table->sink, 1, err);
	if (ret < 0)
		return ret;
	describe(&file.table, source, times, is_selection);
	parquet_end_row(&file);
	return table_file_end(table, &file, 0, err);
}
