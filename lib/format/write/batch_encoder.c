/* SPDX-License-Identifier: MIT */
/* Turns gathered records into a data chunk's payload. It runs on a worker. */
#include "format/write/batch_pipeline.h"

#include "base/error.h"
#include "format/columns/recording_codec.h"
#include "format/columns/summary.h"

/* Stored sums cost space for each arc or IP, and save a reader time for each entry. */
enum {
	USES_WORTH_CYCLE_SUMS = 16,
	USES_WORTH_WEIGHTS = 128,
	ENTRIES_WORTH_IP_SUMS = 1 << 12,
	LEAST_BYTES_PER_IP_SUM_BYTE = 20,
};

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

static bool sum_ips(struct batch_encoder *encoder, struct batch_builder *batch)
{
	struct tables *tables = &batch->tables;
	struct ip_sums ips = { 0 };
	bool ok = true;

	if (!batch->stacks.arcs.count || !ip_sums_apply(tables, &encoder->summary) ||
	    (encoder->keeping == KEEP_WHOLE_STACKS &&
	     encoder->summary.entries < ENTRIES_WORTH_IP_SUMS))
		return true;

	for (size_t row = 0; ok && row < tables->rows[TABLE_SAMPLES]; row++)
		ok = ip_sums_add(
			&ips,
			(struct ip_tally){ .at = batch_builder_ip(batch, row),
					   .count = 1,
					   .weight = tables_get(tables, COLUMN_PERIOD, row),
					   .event = (uint32_t)tables_get(
						   tables, COLUMN_CONTEXT_EVENT,
						   tables_get(tables, COLUMN_CONTEXT, row)),
					   .is_exact = tables_get(tables, COLUMN_MODE, row) & 1 });
	ok = ok && ip_sums_flush(&ips) && ip_sums_store(&ips, &encoder->summary, tables);
	ip_sums_free(&ips);
	array_free(&batch->near_ips);
	return ok;
}

/* Whether a reader can count without a walk. A column of zeros is absent, and so says nothing. */
static bool sums_suffice(const struct batch_builder *batch, const struct event_summary *owner)
{
	const struct tables *tables = &batch->tables;

	return owner &&
	       (owner->min_period == owner->max_period ||
		tables->columns[COLUMN_ARC_WEIGHT].count) &&
	       (tables->columns[COLUMN_ARC_CYCLES].count ||
		!tables->columns[COLUMN_ARC_MIN_CYCLES].count) &&
	       tables->rows[TABLE_IP_SUMS];
}

static bool encode_stacks(struct batch_encoder *encoder, struct batch_builder *batch)
{
	const struct event_summary *owner = summary_owner_of_entries(&encoder->summary);
	struct stack_list *stacks = &batch->stacks;
	struct tables *tables = &batch->tables;
	bool is_summed = encoder->keeping == KEEP_SUMS_OF_STACKS;
	uint64_t uses;

	if (!graph_encode(&encoder->graph, stacks, tables))
		return false;
	if (!stacks->arcs.count)
		return true;
	uses = is_summed ? UINT64_MAX : stacks->entry_arcs.count / stacks->arcs.count;
	if (uses >= USES_WORTH_CYCLE_SUMS &&
	    !graph_encode_cycle_sums(&encoder->graph, stacks, tables))
		return false;
	if (uses >= USES_WORTH_WEIGHTS && owner && owner->min_period != owner->max_period &&
	    event_summary_has_plain_periods(owner) &&
	    !graph_encode_weights(&encoder->graph, stacks, owner->min_period, tables))
		return false;
	return (is_summed && sums_suffice(batch, owner)) ||
	       graph_encode_uses(&encoder->graph, stacks, tables);
}

static bool complete_tables(struct batch_encoder *encoder, struct batch_builder *batch)
{
	struct tables *tables = &batch->tables;

	tables->rows[TABLE_STRINGS] = (uint32_t)batch->strings.strings.count;
	return slot_table_store(&batch->slots, tables) &&
	       store_keys(tables, &batch->contexts, COLUMN_CONTEXT_EVENT) &&
	       store_keys(tables, &batch->instances, COLUMN_INSTANCE_EVENT) &&
	       summarise(tables, &encoder->summary) && sum_ips(encoder, batch) &&
	       store_sites(tables, &batch->sites) && encode_stacks(encoder, batch);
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
	for (int table = 0; table < TABLE_IP_SUMS; table++)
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

static void write_integers(struct column_writer *out, const struct tables *tables,
			   enum column first, enum column end)
{
	for (enum column column = first; column < end; column++) {
		const struct column_spec *spec = &column_specs[column];

		out->next_are_optional =
			column == COLUMN_ARC_WEIGHT || spec->table == TABLE_IP_SUMS;
		if (spec->name && tables->columns[column].count)
			column_write_integers(
				out, spec->name, &tables->columns[column],
				tables->rows[spec->table], spec->kind, tables_lanes(tables, column),
				spec->table >= TABLE_STYLES ? TEXTURE_GRAPH : TEXTURE_NUMBERS);
	}
}

/* They come last, and are taken back if they prove too large. */
static void write_ip_sums(struct batch_encoder *encoder, const struct tables *tables)
{
	struct column_writer *out = &encoder->columns;
	const size_t size = out->payload.size, raw_size = out->raw_size;

	write_integers(out, tables, COLUMN_SUM_KIND, COLUMN_COUNT);
	buffer_clear(&encoder->scratch);
	buffer_put_varint(&encoder->scratch, tables->rows[TABLE_IP_SUMS]);
	column_write_bytes(out, IP_SUM_ROWS_COLUMN, &encoder->scratch, TEXTURE_PLAIN);
	if (encoder->keeping == KEEP_WHOLE_STACKS &&
	    (out->payload.size - size) * LEAST_BYTES_PER_IP_SUM_BYTE > size) {
		out->payload.size = size;
		out->raw_size = raw_size;
	}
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
	write_integers(out, tables, 0, COLUMN_SUM_KIND);
	for (int i = 0; i < CHOICE_WIDTHS; i++)
		column_write_bytes(out, choice_columns[i], &encoder->graph.uses.choices[i],
				   TEXTURE_GRAPH);
	column_write_bytes(out, CYCLES_COLUMN, &encoder->graph.uses.cycles, TEXTURE_GRAPH);
	if (tables->rows[TABLE_IP_SUMS])
		write_ip_sums(encoder, tables);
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
