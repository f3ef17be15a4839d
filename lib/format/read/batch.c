/* SPDX-License-Identifier: MIT */
#include "format/read/batch.h"

#include "base/error.h"
#include "format/columns/summary.h"

static int check_known(struct column_reader *columns, struct pebt_error *err)
{
	static const char *const byte_columns[] = { SUMMARY_COLUMN, RECORDING_COLUMN,
						    COUNTS_COLUMN,  ROWS_COLUMN,
						    STRINGS_COLUMN, BUILD_IDS_COLUMN,
						    CYCLES_COLUMN,  IP_SUM_ROWS_COLUMN };

	for (size_t i = 0; i < COUNT_OF(byte_columns); i++)
		column_reader_expect(columns, byte_columns[i]);
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		column_reader_expect(columns, choice_columns[i]);
	for (int column = 0; column < COLUMN_COUNT; column++)
		if (column_specs[column].name)
			column_reader_expect(columns, column_specs[column].name);
	return column_reader_check_known(columns, err);
}

static int read_heading(struct batch *batch, struct pebt_error *err)
{
	const struct summary *summary = &batch->summary;
	const struct pebt_recording *recording = &batch->stored.recording;
	int ret = column_read_bytes(batch->reader.columns, SUMMARY_COLUMN, &batch->summary_bytes,
				    &batch->encoded_summary, err);

	if (ret == 0)
		ret = summary_decode(batch->encoded_summary, &batch->summary, err);
	if (ret == 0)
		ret = column_read_bytes(batch->reader.columns, RECORDING_COLUMN,
					&batch->recording_bytes, &batch->encoded_recording, err);
	if (ret == 0)
		ret = recording_decode(batch->encoded_recording, &batch->arena, &batch->stored,
				       err);
	if (ret < 0)
		return ret;
	batch->reader.entries = summary->entries;
	if (memcmp(summary->recording_id, recording->id, sizeof(recording->id)) != 0 ||
	    (summary->events.count &&
	     summary->events.items[summary->events.count - 1].event >= recording->event_count))
		return error_set(err, PEBT_ECORRUPT, "the summary does not fit the recording");
	return 0;
}

static int read_rows(struct batch *batch, struct pebt_error *err)
{
	uint32_t *rows = batch->reader.tables.rows;
	struct cursor bytes;
	int ret = column_read_bytes(batch->reader.columns, ROWS_COLUMN, NULL, &bytes, err);

	if (ret < 0)
		return ret;
	for (int table = 0; table < TABLE_IP_SUMS; table++)
		rows[table] = cursor_count(&bytes, table_limits[table], "row count");
	cursor_bytes(&bytes, cursor_left(&bytes), "later tables");
	if (rows[TABLE_SAMPLES] != batch->summary.samples ||
	    rows[TABLE_SIDEBAND] != batch->summary.sideband ||
	    rows[TABLE_ARCS] > batch->summary.entries || batch->summary.entries > MAX_ENTRIES)
		cursor_reject(&bytes, "a row count", "does not fit the summary");
	ret = column_finish(&bytes, ROWS_COLUMN, err);
	return ret < 0 ? ret
		       : column_reader_check_rows(batch->reader.columns, rows[TABLE_ARCS], err);
}

static int read_ip_sum_rows(struct batch *batch, struct pebt_error *err)
{
	struct cursor bytes;
	int ret = column_read_bytes(batch->reader.columns, IP_SUM_ROWS_COLUMN, NULL, &bytes, err);

	if (ret < 0 || !bytes.size)
		return ret;
	batch->reader.tables.rows[TABLE_IP_SUMS] =
		cursor_count(&bytes, batch_rows(batch, TABLE_SAMPLES), "row count");
	return column_finish(&bytes, IP_SUM_ROWS_COLUMN, err);
}

static int read_strings(struct batch *batch, struct pebt_error *err)
{
	struct cursor bytes;
	int ret = column_read_bytes(batch->reader.columns, STRINGS_COLUMN, &batch->string_bytes,
				    &bytes, err);

	if (ret < 0)
		return ret;
	if (!array_resize(&batch->strings, batch_rows(batch, TABLE_STRINGS)))
		return error_no_memory(err);
	for (size_t row = 0; row < batch->strings.count; row++)
		batch->strings.items[row] = cursor_string(&bytes, "string");
	return column_finish(&bytes, STRINGS_COLUMN, err);
}

static int read_objects(struct batch *batch, struct pebt_error *err)
{
	struct cursor ids;
	int ret = table_reader_load_table(&batch->reader, TABLE_OBJECTS, err);

	if (ret == 0)
		ret = column_read_bytes(batch->reader.columns, BUILD_IDS_COLUMN,
					&batch->build_id_bytes, &ids, err);
	if (ret != 0)
		return ret;
	if (!array_resize(&batch->objects, batch_rows(batch, TABLE_OBJECTS)))
		return error_no_memory(err);
	for (size_t row = 0; row < batch->objects.count; row++) {
		uint32_t size = cursor_count(&ids, PEBT_MAX_BUILD_ID, "build-id size");

		batch->objects.items[row] = (struct pebt_object){
			.size = sizeof(struct pebt_object),
			.path = batch->strings.items[batch_get(batch, COLUMN_OBJECT_PATH, row)],
			.build_id = { .data = cursor_bytes(&ids, size, "build-id"), .size = size },
			.anchor = batch_string(batch, COLUMN_OBJECT_ANCHOR, row),
		};
	}
	return column_finish(&ids, BUILD_IDS_COLUMN, err);
}

int batch_open(struct batch *batch, struct column_reader *columns, struct pebt_error *err)
{
	int ret = check_known(columns, err);

	batch->reader.columns = columns;
	batch->detail = STACKS_NOTHING;
	batch->chosen = &batch->summary;
	batch->kept.count = batch->ips.count = 0;
	batch->period_scale = 1;
	tables_clear(&batch->reader.tables);
	memset(batch->reader.loaded, 0, sizeof(batch->reader.loaded));
	arena_free(&batch->arena);
	if (ret == 0)
		ret = read_heading(batch, err);
	if (ret == 0)
		ret = read_rows(batch, err);
	if (ret == 0)
		ret = read_ip_sum_rows(batch, err);
	if (ret == 0)
		ret = read_strings(batch, err);
	if (ret == 0)
		ret = read_objects(batch, err);
	return ret < 0 ? ret : table_reader_load_table(&batch->reader, TABLE_SLOTS, err);
}

/* Until it is narrowed, a filter may yet turn `kept` round. */
static size_t rows_to_walk(const struct batch *batch)
{
	size_t rows = batch_rows(batch, TABLE_SAMPLES);

	while (batch->chosen == &batch->narrowed && rows && !batch_keeps(batch, rows - 1))
		rows--;
	return rows;
}

int batch_load_stacks(struct batch *batch, enum stack_detail detail, struct pebt_error *err)
{
	const struct graph *graph = &batch->decoder.graph;
	enum stack_detail had = batch->detail;
	int ret = 0;

	if (had >= detail)
		return 0;
	batch->detail = detail;
	if (had < STACKS_GRAPH)
		ret = graph_decode(&batch->decoder, &batch->reader, err);
	if (ret == 0 && had < STACKS_USES && detail >= STACKS_ENDS)
		ret = graph_walk(&batch->walk, graph, &batch->reader,
				 detail >= STACKS_USES      ? WALK_USES
				 : detail == STACKS_ENTRIES ? WALK_RANKS
							    : WALK_ENDS,
				 rows_to_walk(batch), err);
	return ret == 0 && detail == STACKS_CYCLES
		       ? graph_walk_cycles(&batch->walk, graph, &batch->reader, err)
		       : ret;
}

int batch_load_outline(struct batch *batch, struct pebt_error *err)
{
	static const enum column columns[] = { COLUMN_CONTEXT, COLUMN_TIME, COLUMN_PERIOD,
					       COLUMN_REPEAT };
	int ret = table_reader_load_table(&batch->reader, TABLE_CONTEXTS, err);

	for (size_t i = 0; i < COUNT_OF(columns) && ret == 0; i++)
		ret = table_reader_load(&batch->reader, columns[i], err);
	for (size_t row = 0; row < batch_rows(batch, TABLE_CONTEXTS) && ret == 0; row++)
		if (batch_get(batch, COLUMN_CONTEXT_EVENT, row) >=
		    batch->stored.recording.event_count)
			ret = column_reject(column_specs[COLUMN_CONTEXT_EVENT].name, row,
					    "names no event", err);
	return ret < 0 ? ret
		       : table_reader_load_lengths(&batch->reader, COLUMN_DEPTH,
						   batch->summary.entries, err);
}

/* Each step is a loop of its own over all samples, so that their cache misses overlap. */
static void find_ips(struct batch *batch)
{
	const struct graph_walk *walk = &batch->walk;
	const struct graph *graph = &batch->decoder.graph;
	struct slot_address *ips = batch->ips.items;
	size_t count = graph->arcs.count ? batch->ips.count : 0;

	for (size_t row = 0; row < count; row++)
		ips[row].slot = batch_get(batch, COLUMN_IP_BASE, row) == IP_FROM_OLDEST_SOURCE
					? walk->ends.items[row].oldest
					: walk->ends.items[row].newest;
	for (size_t row = 0; row < count; row++)
		ips[row].slot = graph->arcs.items[walk->ranked.items[ips[row].slot]].node;
	for (size_t row = 0; row < batch->ips.count; row++) {
		uint64_t base = batch_get(batch, COLUMN_IP_BASE, row),
			 site = batch_get(batch, COLUMN_IP_SITE, row);

		if (base != IP_AT_SITE && batch_get(batch, COLUMN_DEPTH, row)) {
			const struct node *node = &graph->nodes.items[ips[row].slot];

			ips[row] = base == IP_FROM_NEWEST_TARGET
					   ? (struct slot_address){ .slot = node->to_slot,
								    .displacement = node->to }
					   : (struct slot_address){ .slot = node->from_slot,
								    .displacement = node->from };
			ips[row].displacement +=
				unzigzag(batch_get(batch, COLUMN_IP_DISTANCE, row));
		} else {
			ips[row] = site ? (struct slot_address){ .slot = batch_get(batch,
										   COLUMN_SITE_SLOT,
										   site - 1),
								 .displacement = batch_get(
									 batch,
									 COLUMN_SITE_DISPLACEMENT,
									 site - 1) }
					: (struct slot_address){ 0 };
		}
	}
}

int batch_load_ips(struct batch *batch, struct pebt_error *err)
{
	static const enum column columns[] = { COLUMN_IP_BASE, COLUMN_IP_DISTANCE, COLUMN_IP_SITE,
					       COLUMN_SITE_SLOT, COLUMN_SITE_DISPLACEMENT };
	int ret;

	if (batch->ips.count)
		return 0;
	ret = batch_load_outline(batch, err);
	for (size_t i = 0; i < COUNT_OF(columns) && ret == 0; i++)
		ret = table_reader_load(&batch->reader, columns[i], err);
	if (ret == 0)
		ret = batch_load_stacks(batch, STACKS_ENDS, err);
	if (ret == 0 && !array_resize(&batch->ips, batch_rows(batch, TABLE_SAMPLES)))
		return error_no_memory(err);
	if (ret == 0)
		find_ips(batch);
	return ret;
}

int batch_narrow(struct batch *batch, struct pebt_error *err)
{
	struct summary *narrowed = &batch->narrowed;

	if (!summarise_kept(&batch->reader.tables, batch->kept.items, batch->period_scale,
			    narrowed))
		return error_no_memory(err);
	if (narrowed->samples == batch->summary.samples && batch->period_scale == 1)
		batch->kept.count = 0;
	else
		batch->chosen = narrowed;
	return 0;
}

int batch_keep_nothing(struct batch *batch, struct pebt_error *err)
{
	summary_clear(&batch->narrowed);
	batch->chosen = &batch->narrowed;
	return array_reset(&batch->kept, batch_rows(batch, TABLE_SAMPLES)) ? 0
									   : error_no_memory(err);
}

void batch_free(struct batch *batch)
{
	graph_decoder_free(&batch->decoder);
	graph_walk_free(&batch->walk);
	array_free(&batch->ips);
	array_free(&batch->kept);
	summary_free(&batch->narrowed);
	summary_free(&batch->summary);
	tables_free(&batch->reader.tables);
	array_free(&batch->strings);
	array_free(&batch->objects);
	array_free(&batch->object_numbers);
	buffer_free(&batch->summary_bytes);
	buffer_free(&batch->recording_bytes);
	buffer_free(&batch->string_bytes);
	buffer_free(&batch->build_id_bytes);
	arena_free(&batch->arena);
}
