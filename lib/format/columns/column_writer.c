/* SPDX-License-Identifier: MIT */
#include "format/columns/column_writer.h"

#include <zstd.h>

#include "base/error.h"
#include "format/columns/column_reader.h"
#include "format/container/framing.h"

enum {
	/* A shorter plane is not worth a zstd frame and a Huffman table of its own. */
	MIN_FRAME_SIZE = 192,
	NUMBERS_MIN_MATCH = 7,
	NEARBY_HASH_LOG = 6,
	/* Up to this size, a search for all matches takes too little time to matter. */
	MAX_SHORT_FRAME_SIZE = 1 << 15,
	/*
	 * From this level on, zstd weighs the cost of each match, and rejects bad ones
	 * by itself.
	 */
	FIRST_PRICING_LEVEL = 16,
};

int column_level_check(int level, struct pebt_error *err)
{
	if (level < ZSTD_minCLevel() || level > ZSTD_maxCLevel())
		return error_set(err, PEBT_EINVAL, "zstd has no level %d; its highest is %d", level,
				 ZSTD_maxCLevel());
	return 0;
}

void column_writer_start(struct column_writer *writer, int level)
{
	buffer_clear(&writer->payload);
	writer->raw_size = 0;
	writer->level = level ? level : DEFAULT_LEVEL;
	if (!writer->zstd)
		writer->zstd = ZSTD_createCCtx();
	writer->next_are_optional = false;
	writer->failed = !writer->zstd;
}

enum matches {
	MATCHES_ALL,
	MATCHES_LONG,
	MATCHES_NEARBY, /* leaves nearly all to the Huffman coder: quick to write and to read */
};

/* Gives the size of the frame that it has appended. */
static size_t compress(struct column_writer *writer, const uint8_t *data, size_t size,
		       enum matches matches)
{
	bool is_nearby = matches == MATCHES_NEARBY;
	size_t room = ZSTD_compressBound(size), used;
	uint8_t *frame = buffer_extend(&writer->frames, room);

	writer->failed |= !frame;
	if (writer->failed)
		return 0;
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel,
			       is_nearby && writer->level > 1 ? 1 : writer->level);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_minMatch,
			       matches == MATCHES_ALL ? 0 : NUMBERS_MIN_MATCH);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_hashLog, is_nearby ? NEARBY_HASH_LOG : 0);
	used = ZSTD_compress2(writer->zstd, frame, room, data, size);
	writer->failed = ZSTD_isError(used);
	if (writer->failed)
		return 0;
	writer->frames.size -= room - used;
	return used;
}

/*
 * In many columns of numbers, distant matches are accidental. So where it may pay, this compresses
 * both with and without them.
 */
static void add_frame(struct column_writer *writer, const uint8_t *data, size_t size,
		      enum column_texture texture)
{
	size_t start = writer->frames.size, second;
	size_t first = compress(writer, data, size,
				texture == TEXTURE_TEXT ? MATCHES_ALL : MATCHES_NEARBY);

	if (texture == TEXTURE_TEXT || writer->level < DEFAULT_LEVEL ||
	    (texture == TEXTURE_GRAPH && writer->level == DEFAULT_LEVEL &&
	     size > MAX_SHORT_FRAME_SIZE))
		return;
	second = compress(writer, data, size,
			  writer->level < FIRST_PRICING_LEVEL ? MATCHES_LONG : MATCHES_ALL);
	if (writer->failed)
		return;
	if (second < first)
		memmove(writer->frames.data + start, writer->frames.data + start + first, second);
	writer->frames.size = start + min_u64(first, second);
}

/* Stores the compressed frames, or the raw bytes if there are no frames or they are no smaller. */
static void put_column(struct column_writer *writer, const char *name, const struct buffer *raw)
{
	bool compressed = writer->frames.size && writer->frames.size < raw->size;
	const struct buffer *stored = compressed ? &writer->frames : raw;

	buffer_put(&writer->payload, name, COLUMN_NAME_SIZE);
	buffer_put_le(&writer->payload,
		      (writer->next_are_optional ? 0 : COLUMN_REQUIRED) |
			      (compressed ? COLUMN_COMPRESSED : 0),
		      1);
	if (compressed)
		buffer_put_varint(&writer->payload, raw->size);
	buffer_put_sized(&writer->payload, stored->data, stored->size);
	writer->raw_size += raw->size;
	buffer_clear(&writer->frames);
}

void column_write_bytes(struct column_writer *writer, const char *name, const struct buffer *bytes,
			enum column_texture texture)
{
	writer->failed |= bytes->failed;
	if (!bytes->size)
		return;
	if (texture != TEXTURE_PLAIN)
		add_frame(writer, bytes->data, bytes->size, texture);
	put_column(writer, name, bytes);
}

void column_write_stored(struct column_writer *writer, const struct stored_column *column)
{
	buffer_put_le(&writer->payload, column->name, COLUMN_NAME_SIZE);
	buffer_put_le(&writer->payload, column->flags, 1);
	if (column->flags & COLUMN_COMPRESSED)
		buffer_put_varint(&writer->payload, column->raw_size);
	buffer_put_sized(&writer->payload, column->bytes.data, column->bytes.size);
	writer->raw_size += column->raw_size;
}

static bool all_zero(const u64_array *values)
{
	for (size_t i = 0; i < values->count; i++)
		if (values->items[i])
			return false;
	return true;
}

void column_write_integers(struct column_writer *writer, const char *name, const u64_array *values,
			   size_t rows, enum integer_kind kind, struct lanes lanes,
			   enum column_texture texture)
{
	struct integer_planes *planes = &writer->planes;
	size_t start = 0;

	if (all_zero(values))
		return;
	if (!array_reset(&writer->values, rows)) {
		writer->failed = true;
		return;
	}
	memcpy(writer->values.items, values->items,
	       min_u64(values->count, rows) * sizeof(uint64_t));
	if (!integers_encode(writer->values.items, rows, kind, lanes, planes)) {
		writer->failed = true;
		return;
	}
	for (size_t i = 0; i < planes->count; i++) {
		size_t end = planes->ends[i];

		if (end < planes->bytes.size && planes->ends[i + 1] - end < MIN_FRAME_SIZE)
			continue;
		add_frame(writer, planes->bytes.data + start, end - start, texture);
		start = end;
	}
	put_column(writer, name, &planes->bytes);
}

int column_writer_check(const struct column_writer *writer, struct pebt_error *err)
{
	if (writer->failed || writer->payload.failed)
		return error_no_memory(err);
	if (max_u64(writer->raw_size, writer->payload.size) > MAX_CHUNK_SIZE)
		return error_set(err, PEBT_EINVAL, "a chunk would be larger than %d bytes",
				 MAX_CHUNK_SIZE);
	return 0;
}

void column_writer_free(struct column_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	buffer_free(&writer->payload);
	buffer_free(&writer->frames);
	buffer_free(&writer->planes.bytes);
	array_free(&writer->values);
	*writer = (struct column_writer){ 0 };
}
