/* SPDX-License-Identifier: MIT */
#include "format/read/index_reader.h"

#include "format/columns/column_reader.h"
#include "format/container/chunk_stream.h"
#include "format/container/framing.h"

enum {
	/* How much of the file's end is searched. The end marker may grow, but not to this size. */
	TAIL_SIZE = 1024,
	MAX_ENTRIES = 1 << 22,
};

struct index_reader {
	const struct input *input;
	struct chunk chunk;
	struct column_reader columns;
};

static bool open_chunk(struct index_reader *reader, uint64_t offset, uint32_t type)
{
	struct chunk *chunk = &reader->chunk;

	return chunk_read_at(reader->input, offset, chunk, NULL) == 0 &&
	       chunk->header.type == type &&
	       column_reader_open(&reader->columns,
				  cursor_over(chunk->payload.data, chunk->payload.size),
				  chunk->header.raw_size, NULL) == 0;
}

static struct cursor column(struct index_reader *reader, const char *name)
{
	struct cursor bytes;

	return column_read_bytes(&reader->columns, name, NULL, &bytes, NULL) == 0
		       ? bytes
		       : cursor_over(NULL, 0);
}

/* Gives 0 if there is none. */
static uint64_t find_last_index(struct index_reader *reader)
{
	uint64_t size = min_u64(reader->input->size, TAIL_SIZE), start = reader->input->size - size;
	uint8_t tail[TAIL_SIZE];
	struct cursor end;

	if (input_read_at(reader->input, start, tail, size, NULL) <= 0)
		return 0;
	for (size_t at = size; at-- > 0;) {
		if (tail[at] != chunk_sync[0] || !open_chunk(reader, start + at, CHUNK_END))
			continue;
		end = column(reader, END_COLUMN);
		cursor_le(&end, END_FIELD_SIZE, "sample count");
		return cursor_le(&end, END_FIELD_SIZE, "index offset");
	}
	return 0;
}

static bool add_entries(struct index *index, struct cursor bytes, uint64_t index_offset)
{
	size_t first = index->entries.count;

	bytes.data = arena_copy(&index->summaries, bytes.data, bytes.size);
	while (bytes.data && cursor_left(&bytes) && cursor_ok(&bytes)) {
		struct index_entry entry = { .type = cursor_u32(&bytes, "type"),
					     .end = index_offset };

		entry.offset = cursor_varint(&bytes, "offset");
		entry.summary = cursor_sized(&bytes, "summary");
		if (index->entries.count > first)
			index->entries.items[index->entries.count - 1].end = entry.offset;
		if (index->entries.count == MAX_ENTRIES || !array_append(&index->entries, entry))
			return false;
	}
	return bytes.data && cursor_ok(&bytes);
}

static int compare_offsets(const void *a, const void *b)
{
	return compare_u64(((const struct index_entry *)a)->offset,
			   ((const struct index_entry *)b)->offset);
}

void index_read(struct index *index, const struct input *input)
{
	struct index_reader reader = { .input = input };
	uint64_t offset = input->seekable ? find_last_index(&reader) : 0;
	bool ok = true;

	while (ok && offset) {
		struct cursor previous;
		uint64_t earlier;

		ok = open_chunk(&reader, offset, CHUNK_INDEX) &&
		     add_entries(index, column(&reader, INDEX_COLUMN), offset) &&
		     index->summaries.size <= memory_allowed_for(input->size);
		previous = column(&reader, PREVIOUS_INDEX_COLUMN);
		earlier = cursor_varint(&previous, "offset");
		ok = ok && earlier < offset;
		offset = earlier;
	}
	array_sort(&index->entries, compare_offsets);
	for (size_t i = 0; i < index->entries.count; i++)
		ok = ok && index->entries.items[i].offset < index->entries.items[i].end &&
		     index->entries.items[i].end < input->size;
	if (!ok)
		index_free(index);
	buffer_free(&reader.chunk.payload);
	column_reader_free(&reader.columns);
}

void index_free(struct index *index)
{
	array_free(&index->entries);
	arena_free(&index->summaries);
}
