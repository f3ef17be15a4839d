/* SPDX-License-Identifier: MIT */
#include "export/dataset/tables.h"
#include "model/ending.h"
#include "model/extent.h"

enum {
	NS_PER_US = 1000
};

static const struct parquet_column columns[] = {
	RECORDING_CELLS,
	TEXT_COLUMN("architecture"),
	TEXT_COLUMN("cpu_id"),
	INTEGER_COLUMN("cpus"),
	TEXT_COLUMN("kernel"),
	TEXT_COLUMN("source"),
	TEXT_COLUMN("command"),
	TEXT_COLUMN("isa"),
	TEXT_COLUMN("within"),
	TEXT_COLUMN("ending"),
	{ .name = "start_time", .type = PARQUET_TIMESTAMP },
	INTEGER_COLUMN("time_origin"),
	INTEGER_COLUMN("duration"),
	INTEGER_COLUMN("samples"),
	INTEGER_COLUMN("branches"),
	INTEGER_COLUMN("lost"),
	BOOLEAN_COLUMN("software_made"),
	BOOLEAN_COLUMN("time_shared"),
	BOOLEAN_COLUMN("redacted"),
	BOOLEAN_COLUMN("selected"),
	BOOLEAN_COLUMN("complete"),
	{ 0 },
};

static void description_cells(struct parquet *file, const struct pebt_recording *recording)
{
	const struct pebt_cpu *cpu = recording->cpu;

	parquet_text(file, cpu->architecture);
	parquet_text(file, cpu->identifier);
	parquet_count(file, cpu->count.origin, cpu->count.value);
	parquet_text(file, recording->kernel);
	parquet_text(file, recording->source);
	parquet_text(file, recording->command);
	parquet_text(file, recording->isa);
	parquet_text(file, recording->within);
	parquet_text(file, ending_name(recording));
	parquet_word(file, recording->start_time, recording->start_time / NS_PER_US);
	parquet_count(file, recording->time_origin, recording->time_origin);
}

static bool any_event(const struct pebt_recording *recording,
		      bool (*is_such)(const struct pebt_event *event))
{
	for (uint32_t i = 0; i < recording->event_count; i++)
		if (is_such(recording->events[i]))
			return true;
	return false;
}

int write_recordings_table(struct table_file *table, const struct row_source *source,
			   struct time_span times, bool is_selection, struct pebt_error *err)
{
	const struct pebt_recording *recording = source->recording;
	const struct pebt_query *query = source->query;
	struct parquet file;
	int ret = parquet_begin(&file, &table->sink, columns, 1, err);

	if (ret < 0)
		return ret;
	recording_cells(&file, source);
	description_cells(&file, recording);
	parquet_count(&file, times.first <= times.last, times.last - times.first);
	parquet_count(&file, true, query_samples(query));
	parquet_count(&file, true, query_entries(query));
	/* A selection passes over chunks, and the losses that they tell of. */
	parquet_count(&file, !is_selection, source->lost);
	parquet_word(&file, true, any_event(recording, event_has_software_branches));
	parquet_word(&file, true, any_event(recording, event_is_time_shared));
	parquet_word(&file, true, (recording->flags & PEBT_RECORDING_REDACTED) != 0);
	parquet_word(&file, true, is_selection || recording_cut(recording).samples);
	parquet_word(&file, true,
		     !query_is_damaged(query) && !(recording->flags & PEBT_RECORDING_RECOVERED));
	parquet_end_row(&file);
	return table_file_end(table, &file, 0, err);
}
