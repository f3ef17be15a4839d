/* SPDX-License-Identifier: MIT */
#include "export/dataset/tables.h"

#include "model/object_list.h"

enum {
	PERF_BUILD_ID_SIZE = 20,
	MD5_SIZE = 16,
	XXHASH_SIZE = 8,
};

/*
 * perf may pad the linkers' shorter build-ids with zeros, and one build must have one text in every
 * recording. A lone zero at the end of a SHA-1 stays, as readelf shows it.
 */
static struct pebt_bytes as_linked(struct pebt_bytes id)
{
	size_t least = build_id_without_padding(id).size;

	if (id.size == PERF_BUILD_ID_SIZE && least <= MD5_SIZE)
		id.size = least <= XXHASH_SIZE ? XXHASH_SIZE : MD5_SIZE;
	return id;
}

bool row_source_open(struct row_source *source, struct pebt_query *query,
		     const struct pebt_recording *recording)
{
	const struct catalog *catalog = query_catalog(query);

	*source = (struct row_source){ .query = query,
				       .recording = recording,
				       .lost = query_counts(query)->lost,
				       .id = recording_id_text(recording) };
	if (!array_reset(&source->build_ids, catalog->objects.count + 1))
		return false;
	for (uint32_t object = 1; object <= catalog->objects.count; object++)
		source->build_ids.items[object] =
			build_id_text(as_linked(catalog_object(catalog, object)->build_id));
	return true;
}

void row_source_close(struct row_source *source)
{
	array_free(&source->build_ids);
}

const char *build_id_of(const struct row_source *source, uint32_t object)
{
	return unless_empty(source->build_ids.items[object].text);
}

struct place place_of(const struct row_source *source, uint32_t object,
		      const struct symbolized *where, struct source_origin origin)
{
	struct symbolizer *symbolizer = query_symbolizer(source->query);

	return (struct place){
		.object = where->object,
		.build_id = build_id_of(source, object),
		.address_kind = where->has_address ? address_kind_name(where->kind) : NULL,
		.address = where->address,
		.symbol = symbolizer_name(symbolizer, where->symbol),
		.offset = where->symbol ? where->address - where->symbol->span.address : 0,
		.inlined = symbolizer_demangle(symbolizer, origin.inlined),
		.file = origin.line.file,
		.line = origin.line.line,
		.own_file = origin.own_line.file,
		.own_line = origin.own_line.line,
	};
}

void recording_columns(struct result_table *table, const struct row_source *source)
{
	const struct pebt_cpu *cpu = source->recording->cpu;

	TEXT_COLUMN(table, "recording", source->id.text);
	TEXT_COLUMN(table, "host", source->recording->host);
	TEXT_COLUMN(table, "cpu_model", cpu->brand ? cpu->brand : cpu->identifier);
}

void event_columns(struct result_table *table, const struct row_source *source,
		   const struct pebt_event *event)
{
	recording_columns(table, source);
	TEXT_COLUMN(table, "event", event->name);
	BOOLEAN_COLUMN(table, "software_made", true, event_has_software_branches(event));
}

void place_columns(struct result_table *table, const char *address, const struct place *place)
{
	TEXT_COLUMN(table, "object", place->object);
	TEXT_COLUMN(table, "build_id", place->build_id);
	ADDRESS_COLUMN(table, address, place->address_kind, place->address);
	TEXT_COLUMN(table, "addr_kind", place->address_kind);
	TEXT_COLUMN(table, "symbol", place->symbol);
	COUNT_COLUMN(table, "offset", place->symbol, place->offset);
	TEXT_COLUMN(table, "file", place->file);
	COUNT_COLUMN(table, "line", place->file, place->line);
	TEXT_COLUMN(table, "inlined", place->inlined);
	TEXT_COLUMN(table, "own_file", place->own_file);
	COUNT_COLUMN(table, "own_line", place->own_file, place->own_line);
}

int table_file_end(struct table_file *table, struct parquet *file, int ret, struct pebt_error *err)
{
	int ended = parquet_end(file, ret < 0 ? NULL : err);

	table->rows = file->all_rows;
	return ret < 0 ? ret : ended;
}
