/* SPDX-License-Identifier: MIT */
/*
 * Bounds a merge's memory. When so many parts overlap in time that one chunk of each would not fit,
 * the parts are rewritten in smaller chunks.
 */
#include "query/merge/part_reader.h"

#include "base/error.h"
#include "format/write/writer.h"

enum {
	MEMORY_FOR_PARTS = 48 << 20,
	LEAST_CHUNK_MEMORY = 1 << 18,
	/* In so small a chunk, most entries have an arc of their own. */
	BYTES_PER_ITEM = 48,
	BYTES_PER_RECORD = 80,
};

/* Parts that may have to be open together. */
struct crowd {
	size_t first, end;
	uint64_t memory;
};

static struct crowd crowd_at(const struct merge_plan *plan, size_t first)
{
	const struct part *parts = plan->parts.items;
	struct crowd crowd = { .first = first, .end = first + 1, .memory = parts[first].memory };

	for (uint64_t last_time = parts[first].last_time;
	     crowd.end < plan->parts.count &&
	     parts[crowd.end].recording == parts[first].recording &&
	     parts[crowd.end].first_time <= last_time && last_time;
	     crowd.end++) {
		last_time = max_u64(last_time, parts[crowd.end].last_time);
		crowd.memory += parts[crowd.end].memory;
	}
	return crowd;
}

/* Opens a writer on the spool, in which recordings and objects keep their catalog numbers. */
static int open_writer(struct part_sources *sources, struct pebt_writer **writer,
		       struct pebt_error *err)
{
	const struct pebt_writer_options options = { .size = sizeof(options),
						     .threads = 1,
						     .level = FASTEST_LEVEL };
	const struct catalog *catalog = &sources->inputs->catalog;
	struct output output;
	int ret = spool_append(&sources->spool, &output, err);

	if (ret == 0)
		ret = writer_adopt(&output, &options, writer, err);
	for (uint32_t i = 0; i < catalog->recordings.count && ret >= 0; i++)
		ret = writer_put_recording(*writer, catalog_recording(catalog, i), err);
	for (uint32_t object = 1; object <= catalog->objects.count && ret >= 0; object++)
		ret = writer_add_variant(*writer, catalog_object(catalog, object), object, err);
	return ret < 0 ? ret : writer_flush(*writer, err);
}

static uint64_t memory_of(const struct pebt_sample *sample)
{
	if (!sample)
		return BYTES_PER_RECORD;
	return BYTES_PER_RECORD +
	       BYTES_PER_ITEM * ((uint64_t)sample->branch_count + sample->frame_count +
				 sample->counter_count + bit_count(sample->registers.mask) +
				 bit_count(sample->user_registers.mask));
}

/*
 * Lists the data chunks from `start` on by following their headers, since the writer may also have
 * ended chunks by itself.
 */
static int list_chunks(const struct part_sources *sources, uint64_t start, struct part *cut,
		       struct pebt_error *err)
{
	struct chunk chunk = { 0 };
	struct input input;
	int ret = input_open_part(&input, sources->spool.fd, 0, sources->spool_size,
				  "a scratch file", err);

	for (; ret == 0 && start < sources->spool_size;
	     start += CHUNK_HEADER_SIZE + chunk.payload.size) {
		ret = chunk_read_at(&input, start, &chunk, err);
		if (ret == 0 && chunk.header.type == CHUNK_DATA &&
		    !array_append(&cut->chunks, ((struct chunk_position){ .offset = start })))
			ret = error_no_memory(err);
	}
	buffer_free(&chunk.payload);
	input_close(&input);
	return ret;
}

static int cut_part(struct part_sources *sources, struct pebt_writer *writer, struct part *part,
		    uint64_t chunk_memory, struct pebt_error *err)
{
	struct part_reader reader = { .sources = sources, .part = part };
	uint64_t start = writer_bytes_written(writer), memory = 0;
	int ret =
		part_reader_open(&reader, thread_count(sources->inputs->settings.threads) > 1, err);

	while (ret == 0 && (reader.record.sample || reader.record.sideband)) {
		ret = writer_put_record(writer, &reader.record, err);
		memory += memory_of(reader.record.sample);
		if (ret == 0 && memory >= chunk_memory) {
			ret = writer_flush(writer, err);
			memory = 0;
		}
		if (ret == 0)
			ret = part_reader_next(&reader, err);
	}
	part_reader_close(&reader);
	if (ret == 0)
		ret = writer_flush(writer, err);
	sources->spool_size = writer_bytes_written(writer);
	part->chunks.count = 0;
	part->input = OWN_TRACE;
	return ret < 0 ? ret : list_chunks(sources, start, part, err);
}

int respool_crowded_parts(struct part_sources *sources, struct pebt_error *err)
{
	struct merge_plan *plan = sources->plan;
	struct pebt_writer *writer = NULL;
	int ret = 0;

	for (struct crowd crowd = { 0 }; crowd.end < plan->parts.count && ret == 0;) {
		uint64_t share;

		crowd = crowd_at(plan, crowd.end);
		if (crowd.memory <= MEMORY_FOR_PARTS || crowd.end - crowd.first == 1)
			continue;
		share = max_u64(MEMORY_FOR_PARTS / (crowd.end - crowd.first), LEAST_CHUNK_MEMORY);
		if (!writer)
			ret = open_writer(sources, &writer, err);
		for (size_t i = crowd.first; i < crowd.end && ret == 0; i++)
			if (plan->parts.items[i].memory > share)
				ret = cut_part(sources, writer, &plan->parts.items[i], share, err);
	}
	pebt_writer_close(writer);
	return ret;
}
