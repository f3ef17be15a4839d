/* SPDX-License-Identifier: MIT */
/* Turns gathered records into a data chunk's payload. It runs on a worker. */
#include "format/write/batch_pipeline.h"

#include "base/error.h"
#include "format/columns/recording_codec.h"
#include "format/columns/summary.h"

/* Each word of the keys goes to a column, from `first` on. */
static bool store_keys(struct tables *tables, const struct key_table *keys, enum column first)
{
	size_t width = keys->count ? keys->words.count / keys->count : 0;
	bool ok = true;

	tables->rows[column_specs[first].table] = keys->count;
	for (size_t row = 0; row < keys->count; row++)
		for (size_t word = 0; word < width; word++)
			ok &= tables_set(tables, (enum column)(first + word), row,
					 keys->words.items[row * width + word]);
	return ok;
}

static bool sort_sites(const struct slot_address *sites, struct sort_item *order, size_t count)
{
	for (size_t i = 0; i < count; i++)
		order[i] = (struct sort_item){ .key = sites[i].displacement, .value = i };
	if (!sort_items(order, count))
		return false;
	for (size_t i = 0; i < count; i++)
		order[i].key = sites[order[i].value].slot;
	return sort_items(order, count);
}

/* Sites are stored in address order, in which they lie close together. */
static bool store_sites(struct tables *tables, const struct key_table *keys)
{
	const struct slot_address *sites = key_table_keys(keys);
	u64_array *ips = &tables->columns[COLUMN_IP_SITE],
		  *frames = &tables->columns[COLUMN_FRAME_SITE];
	sort_list order = { 0 };
	u32_array rows = { 0 };
	bool ok = array_reset(&order, keys->count) && array_reset(&rows, keys->count) &&
		  array_extend(frames, tables->rows[TABLE_FRAMES]) &&
		  sort_sites(sites, order.items, order.count);

	tables->rows[TABLE_SITES] = keys->count;
	for (uint32_t row = 0; ok && row < order.count; row++) {
		const struct slot_address *site = &sites[order.items[row].value];

		rows.items[order.items[row].value] = row;
		ok = tables_set(tables, COLUMN_SITE_SLOT, row, site->slot) &&
		     tables_set(tables, COLUMN_SITE_DISPLACEMENT, row, site->displacement);
	}
	for (size_t i = 0; ok && i < ips->count; i++)
		ips->items[i] = ips->items[i] ? rows.items[ips->items[i] - 1] + 1 : 0;
	for (size_t i = 0; ok && i < frames->count; i++)
		frames->items[i] = rows.items[frames->items[i]];
	array_free(&order);
	array_free(&rows);
	return ok;
}

static bool complete_tables(struct batch_encoder *encoder, struct batch_builder *batch)
{
	struct tables *tables = &batch->tables;

	tables->rows[TABLE_STRINGS] = (uint32_t)batch->strings.strings.count;
	return slot_table_store(&batch->slots, tables) &&
	       store_keys(tables, &batch->contexts, COLUMN_CONTEXT_EVENT) &&
	       store_keys(tables, &batch->instances, COLUMN_INSTANCE_EVENT) &&
	       store_sites(tables, &batch->sites) &&
	       graph_encode(&encoder->graph, &batch->stacks, tables) &&
	       summarise(tables, &encoder->summary);
}

static void write_heading(struct batch_encoder *encoder, const struct tables *tables)
{
	memcpy(encoder->summary.recording_id, encoder->recording_id, PEBT_RECORDING_ID_SIZE);
	buffer_clear(&encoder->encoded_summary);
	summary_encode(&encoder->summary, &encoder->encoded_summary);
	column_write_bytes(&encoder->columns, SUMMARY_COLUMN, &encoder->encoded_summary,
			   TEXTURE_PLAIN);
	recording_write_columns(&encoder->columns, &encoder->recording, encoder->has_counts);

	buffer_clear(&encoder->scratch);
	for (int table = 0; table < TABLE_COUNT; table++)
		buffer_put_varint(&encoder->scratch, tables->rows[table]);
	column_write_bytes(&encoder->columns, ROWS_COLUMN, &encoder->scratch, TEXTURE_PLAIN);
}

static void write_names(struct batch_encoder *encoder, const struct batch_builder *batch)
{
	buffer_clear(&encoder->scratch);
	for (size_t i = 0; i < batch->strings.strings.count; i++)
		buffer_put_string(&encoder->scratch, batch->strings.strings.items[i]);
	column_write_bytes(&encoder->columns, STRINGS_COLUMN, &encoder->scratch, TEXTURE_TEXT);
	column_write_bytes(&encoder->columns, BUILD_IDS_COLUMN, &batch->build_ids, TEXTURE_TEXT);
}

int batch_encode(struct batch_encoder *encoder, struct batch_builder *batch, struct pebt_error *err)
{
	const struct tables *tables = &batch->tables;
	struct column_writer *out = &encoder->columns;

	if (!complete_tables(encoder, batch))
		return error_no_memory(err);
	column_writer_start(out, encoder->level);
	write_heading(encoder, tables);
	write_names(encoder, batch);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		const struct column_spec *spec = &column_specs[column];

		if (spec->name && tables->columns[column].count)
			column_write_integers(
				out, spec->name, &tables->columns[column],
				tables->rows[spec->table], spec->kind, tables_lanes(tables, column),
				spec->table >= TABLE_STYLES ? TEXTURE_GRAPH : TEXTURE_NUMBERS);
	}
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		column_write_bytes(out, choice_columns[i], &encoder->graph.uses.choices[i],
				   TEXTURE_GRAPH);
	column_write_bytes(out, CYCLES_COLUMN, &encoder->graph.uses.cycles, TEXTURE_GRAPH);
	return column_writer_check(out, err);
}

void batch_encoder_free(struct batch_encoder *encoder)
{
	buffer_free(&encoder->recording);
	column_writer_free(&encoder->columns);
	buffer_free(&encoder->encoded_summary);
	graph_encoder_free(&encoder->graph);
	summary_free(&encoder->summary);
	buffer_free(&encoder->scratch);
}
