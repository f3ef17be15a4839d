/* SPDX-License-Identifier: MIT */
#include "format/write/chunk_writer.h"

#include "base/crc32c.h"
#include "base/error.h"
#include "format/container/framing.h"

/* Beyond this the index is written in parts, so that an endless recording needs bounded memory. */
enum {
	FULL_INDEX_SIZE = 1 << 22
};

int chunk_writer_open(struct chunk_writer *writer, struct output *output, struct pebt_error *err)
{
	uint8_t header[FILE_HEADER_SIZE];

	*writer = (struct chunk_writer){ .output = *output };
	*output = (struct output){ 0 };
	file_header_encode(header);
	return output_write(&writer->output, header, sizeof(header), err);
}

static int write_chunk(struct chunk_writer *writer, enum chunk_type type,
		       const struct column_writer *columns, struct pebt_error *err)
{
	const struct buffer *payload = &columns->payload;
	uint8_t bytes[CHUNK_HEADER_SIZE];
	struct chunk_header header = {
		.type = type,
		.flags = type == CHUNK_INDEX ? 0 : CHUNK_REQUIRED,
		.sequence = writer->sequence++,
		.stored_size = (uint32_t)payload->size,
		.raw_size = (uint32_t)columns->raw_size,
		.payload_crc = crc32c(0, payload->data, payload->size),
	};
	int ret = column_writer_check(columns, err);

	chunk_header_encode(&header, bytes);
	if (ret == 0)
		ret = output_write(&writer->output, bytes, sizeof(bytes), err);
	if (ret == 0)
		ret = output_write(&writer->output, payload->data, payload->size, err);
	return ret;
}

static int write_index(struct chunk_writer *writer, struct pebt_error *err)
{
	column_writer_start(&writer->columns, DEFAULT_LEVEL);
	column_write_bytes(&writer->columns, INDEX_COLUMN, &writer->index, TEXTURE_TEXT);
	buffer_clear(&writer->index);
	if (writer->last_index_offset)
		buffer_put_varint(&writer->index, writer->last_index_offset);
	column_write_bytes(&writer->columns, PREVIOUS_INDEX_COLUMN, &writer->index, TEXTURE_PLAIN);
	buffer_clear(&writer->index);
	writer->last_index_offset = writer->output.offset;
	return write_chunk(writer, CHUNK_INDEX, &writer->columns, err);
}

static int hold(struct chunk_writer *writer, enum chunk_type type,
		const struct column_writer *columns, const struct buffer *summary,
		struct pebt_error *err)
{
	struct held_chunk *chunk;

	if (!array_extend(&writer->held, writer->held.count + 1))
		return error_no_memory(err);
	chunk = &writer->held.items[writer->held.count - 1];
	*chunk = (struct held_chunk){ .type = type, .raw_size = columns->raw_size };
	buffer_put(&chunk->payload, columns->payload.data, columns->payload.size);
	if (summary)
		buffer_put(&chunk->summary, summary->data, summary->size);
	return chunk->payload.failed || chunk->summary.failed ? error_no_memory(err)
							      : column_writer_check(columns, err);
}

int chunk_writer_put_held(struct chunk_writer *writer, const struct held_chunk *chunk,
			  struct pebt_error *err)
{
	return chunk_writer_put(
		writer, chunk->type,
		&(struct column_writer){ .payload = chunk->payload, .raw_size = chunk->raw_size },
		&chunk->summary, err);
}

void held_chunks_free(held_chunks *chunks)
{
	array_each (chunk, chunks) {
		buffer_free(&chunk->payload);
		buffer_free(&chunk->summary);
	}
	array_free(chunks);
}

int chunk_writer_put(struct chunk_writer *writer, enum chunk_type type,
		     const struct column_writer *columns, const struct buffer *summary,
		     struct pebt_error *err)
{
	int ret;

	if (writer->holds_chunks)
		return hold(writer, type, columns, summary, err);

	index_add(&writer->index, type, writer->output.offset, summary ? summary->data : NULL,
		  summary ? summary->size : 0);
	ret = write_chunk(writer, type, columns, err);
	if (ret == 0 && writer->index.size >= FULL_INDEX_SIZE)
		ret = write_index(writer, err);
	return ret;
}

int chunk_writer_finish(struct chunk_writer *writer, uint64_t samples, struct pebt_error *err)
{
	struct buffer end = { 0 };
	int ret = write_index(writer, err);

	buffer_put_le(&end, samples, END_FIELD_SIZE);
	buffer_put_le(&end, writer->last_index_offset, END_FIELD_SIZE);
	column_writer_start(&writer->columns, DEFAULT_LEVEL);
	column_write_bytes(&writer->columns, END_COLUMN, &end, TEXTURE_PLAIN);
	buffer_free(&end);
	if (ret == 0)
		ret = write_chunk(writer, CHUNK_END, &writer->columns, err);
	return ret < 0 ? ret : output_commit(&writer->output, err);
}

void chunk_writer_close(struct chunk_writer *writer)
{
	output_close(&writer->output);
	held_chunks_free(&writer->held);
	buffer_free(&writer->index);
	column_writer_free(&writer->columns);
}
