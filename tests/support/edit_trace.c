/* SPDX-License-Identifier: MIT */
/*
 * edit-trace EDIT < TRACE > NEW: writes what no pebt would, with right checksums, a right index
 * and no compression.
 *
 *     unpack                         changes nothing else
 *     chunk TYPE TEXT [required]     adds a chunk
 *     column NAME TEXT [required]    adds a column to each data chunk
 *     append NAME HEX                lengthens each column of that name
 *     flip NAME OFFSET               flips the lowest bit of a byte in each column of that name
 *     indexes                        puts an index before each data chunk
 *     claim SIZE                     gives each data chunk that raw size
 *     version MAJOR MINOR
 */
#include <stdio.h>

#include "base/crc32c.h"
#include "format/columns/column_reader.h"
#include "format/columns/summary.h"
#include "format/container/chunk_stream.h"
#include "format/container/framing.h"
#include "tap.h"

struct editor {
	char **words; /* of the edit */
	struct buffer out, payload, index;
	uint64_t sequence, index_offset;
	uint32_t raw_size;
};

static bool is_edit(const struct editor *editor, const char *name)
{
	return strcmp(editor->words[0], name) == 0;
}

static uint32_t number_at(const struct editor *editor, int word)
{
	return (uint32_t)strtoul(editor->words[word], NULL, 10);
}

static void put_column(struct editor *editor, const char *name, uint8_t flags, struct cursor bytes)
{
	bool is_named = editor->words[1] && strcmp(editor->words[1], name) == 0;
	const char *more = is_named && is_edit(editor, "append") ? editor->words[2] : "";
	struct buffer *payload = &editor->payload;

	buffer_put(payload, name, COLUMN_NAME_SIZE);
	buffer_put_le(payload, flags, 1);
	buffer_put_varint(payload, bytes.size + strlen(more) / 2);
	buffer_put(payload, bytes.data, bytes.size);
	if (is_named && is_edit(editor, "flip") && number_at(editor, 2) < bytes.size)
		payload->data[payload->size - bytes.size + number_at(editor, 2)] ^= 1;
	editor->raw_size += (uint32_t)(bytes.size + strlen(more) / 2);
	for (; *more; more += 2)
		buffer_put_le(payload, strtoul((char[]){ more[0], more[1], 0 }, NULL, 16), 1);
}

static void put_chunk(struct editor *editor, uint32_t type, uint32_t flags, struct buffer summary)
{
	struct buffer *payload = &editor->payload;
	const struct chunk_header header = { type,
					     flags,
					     editor->sequence++,
					     (uint32_t)payload->size,
					     type == CHUNK_DATA && is_edit(editor, "claim")
						     ? number_at(editor, 1)
						     : editor->raw_size,
					     crc32c(0, payload->data, payload->size) };

	index_add(&editor->index, type, editor->out.size, summary.data, summary.size);
	chunk_header_encode(&header, buffer_extend(&editor->out, CHUNK_HEADER_SIZE));
	buffer_put(&editor->out, payload->data, payload->size);
	buffer_clear(payload);
	editor->raw_size = 0;
}

static void put_text_column(struct editor *editor, const char *name, bool is_required)
{
	put_column(editor, name, is_required ? COLUMN_REQUIRED : 0,
		   cursor_over(editor->words[2], strlen(editor->words[2])));
}

static void put_index(struct editor *editor)
{
	struct buffer previous = { 0 };

	if (is_edit(editor, "chunk")) {
		put_text_column(editor, "text", false);
		put_chunk(editor, (uint32_t)load_le((uint8_t *)editor->words[1], 4),
			  editor->words[3] ? CHUNK_REQUIRED : 0, (struct buffer){ 0 });
	}
	put_column(editor, INDEX_COLUMN, 0, cursor_over(editor->index.data, editor->index.size));
	buffer_put_varint(&previous, editor->index_offset);
	if (editor->index_offset)
		put_column(editor, PREVIOUS_INDEX_COLUMN, 0,
			   cursor_over(previous.data, previous.size));
	editor->index_offset = editor->out.size;
	put_chunk(editor, CHUNK_INDEX, 0, (struct buffer){ 0 });
	buffer_clear(&editor->index);
	buffer_free(&previous);
}

static void copy_chunk(struct editor *editor, const struct chunk *chunk)
{
	struct column_reader columns = { 0 };
	struct buffer summary = { 0 }, copy = { 0 };

	CHECK_EQUAL(column_reader_open(&columns,
				       cursor_over(chunk->payload.data, chunk->payload.size),
				       chunk->header.raw_size, NULL),
		    0);
	for (size_t i = 0; i < columns.columns.count; i++) {
		struct tag_text name = tag_text(columns.columns.items[i].name);
		size_t start = editor->raw_size;
		struct cursor bytes;

		CHECK_EQUAL(column_read_bytes(&columns, name.text, NULL, &bytes, NULL), 0);
		buffer_clear(&copy);
		buffer_put(&copy, bytes.data, bytes.size);
		if (strcmp(name.text, END_COLUMN) == 0)
			store_le(copy.data + END_FIELD_SIZE, editor->index_offset, END_FIELD_SIZE);
		put_column(editor, name.text, columns.columns.items[i].flags & COLUMN_REQUIRED,
			   cursor_over(copy.data, copy.size));
		if (strcmp(name.text, SUMMARY_COLUMN) == 0)
			buffer_put(&summary,
				   editor->payload.data + editor->payload.size -
					   (editor->raw_size - start),
				   editor->raw_size - start);
	}
	if (chunk->header.type == CHUNK_DATA && is_edit(editor, "column"))
		put_text_column(editor, editor->words[1], editor->words[3]);
	put_chunk(editor, chunk->header.type, chunk->header.flags, summary);
	column_reader_free(&columns);
	buffer_free(&summary);
	buffer_free(&copy);
}

static void put_file_header(struct editor *editor, struct format_version version)
{
	uint8_t *header = buffer_extend(&editor->out, FILE_HEADER_SIZE);
	bool is_changed = is_edit(editor, "version");

	file_header_encode(header);
	store_le(header + 8, is_changed ? number_at(editor, 1) : version.major, 2);
	store_le(header + 10, is_changed ? number_at(editor, 2) : version.minor, 2);
	store_le(header + 12, crc32c(0, header, 12), 4);
}

int main(int argc, char **argv)
{
	struct editor editor = { argv + 1 };
	struct chunk chunk = { 0 };
	struct chunk_stream stream;
	struct input input;
	int ret;

	CHECK(argc > 1);
	CHECK_EQUAL(input_open(&input, "-", NULL), 0);
	CHECK_EQUAL(chunk_stream_open(&stream, &input, NULL), 0);
	put_file_header(&editor, stream.version);
	while ((ret = chunk_stream_next(&stream, &chunk, NULL)) > 0) {
		if (chunk.header.type == CHUNK_END ||
		    (chunk.header.type == CHUNK_DATA && is_edit(&editor, "indexes")))
			put_index(&editor);
		if (chunk.header.type != CHUNK_INDEX)
			copy_chunk(&editor, &chunk);
	}
	CHECK(ret == 0 && fwrite(editor.out.data, editor.out.size, 1, stdout) == 1);
	chunk_stream_close(&stream);
	buffer_free(&chunk.payload);
	buffer_free(&editor.out);
	buffer_free(&editor.payload);
	buffer_free(&editor.index);
	return EXIT_SUCCESS;
}
