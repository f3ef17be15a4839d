/* SPDX-License-Identifier: MIT */
#include "export/dataset/cells.h"

#include "model/same_object.h"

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

	*source = (struct row_source){
		.query = query,
		.recording = recording,
		.lost = query_counts(query)->lost,
		.id = build_id_text(
			(struct pebt_bytes){ .data = recording->id, .size = sizeof(recording->id) })
	};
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

struct place place_of(const struct row_source *source, uint32_t object,
		      const struct symbolized *where, struct source_origin origin)
{
	struct symbolizer *symbolizer = query_symbolizer(source->query);
	const char *build_id = source->build_ids.items[object].text;

	return (struct place){
		.object = where->object,
		.build_id = *build_id ? build_id : NULL,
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

void recording_cells(struct parquet *file, const struct row_source *source)
{
	const struct pebt_cpu *cpu = source->recording->cpu;

	parquet_text(file, source->id.text);
	parquet_text(file, source->recording->host);
	parquet_text(file, cpu->brand ? cpu->brand : cpu->identifier);
}

void event_cells(struct parquet *file, const struct row_source *source, uint32_t event_kind)
{
	const struct pebt_event *event =
		identities_event(query_identities(source->query), event_kind);

	recording_cells(file, source);
	parquet_text(file, event->name);
	parquet_word(file, true, event_has_software_branches(event));
}

void place_cells(struct parquet *file, const struct place *place)
{
	parquet_text(file, place->object);
	parquet_text(file, place->build_id);
	parquet_word(file, place->address_kind, place->address);
	parquet_text(file, place->address_kind);
	parquet_text(file, place->symbol);
	parquet_count(file, place->symbol, place->offset);
	parquet_text(file, place->file);
	parquet_count(file, place->file, place->line);
	parquet_text(file, place->inlined);
	parquet_text(file, place->own_file);
	parquet_count(file, place->own_file, place->own_line);
}

void mispredict_cells(struct parquet *file, const struct tally *tally)
{
	parquet_count(file, tally->predictions, tally->mispredicts);
	parquet_count(file, true, tally->predictions);
	parquet_ratio(file, tally->mispredicts, tally->predictions);
}
