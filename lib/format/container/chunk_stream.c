/* SPDX-License-Identifier: MIT */
#include "format/container/chunk_stream.h"

#include <inttypes.h>

#include "base/crc32c.h"
#include "base/error.h"

#define PLACE "%s: offset 0x%" PRIx64 ": "

int chunk_stream_open(struct chunk_stream *stream, struct input *input, struct pebt_error *err)
{
	struct pebt_error *problem = &stream->header_damage;
	struct cursor bytes;
	int ret;

	*stream = (struct chunk_stream){ .input = *input };
	*input = (struct input){ 0 };
	ret = input_peek(&stream->input, FILE_HEADER_SIZE + CHUNK_HEADER_SIZE, &bytes, err);
	if (ret < 0)
		return ret;
	ret = file_header_decode(bytes, &stream->version, problem);
	if (ret < 0)
		error_add_context(problem, "%s", stream->input.name);
	if (ret < 0 && ret != -PEBT_ECORRUPT)
		return error_copy(err, problem);
	input_consume(&stream->input, FILE_HEADER_SIZE);
	return 0;
}

/* Moves on, by at least one byte, to the next intact chunk header or the end. */
static int resynchronise(struct input *input, struct pebt_error *err)
{
	for (size_t skip = 1;;) {
		struct chunk_header header;
		struct cursor bytes;
		const uint8_t *marker;
		int ret;

		input_consume(input, skip);
		ret = input_peek(input, CHUNK_HEADER_SIZE, &bytes, err);
		if (ret < 0 || !bytes.size || chunk_header_decode(bytes, &header))
			return ret;
		marker = memchr(bytes.data + 1, chunk_sync[0], bytes.size - 1);
		skip = marker ? (size_t)(marker - bytes.data) : bytes.size;
	}
}

static int skip_damage(struct chunk_stream *stream, enum pebt_errcode code, const char *cause,
		       struct pebt_error *err)
{
	uint64_t start = stream->input.offset;
	int ret = resynchronise(&stream->input, err);

	if (ret < 0)
		return ret;
	stream->gap_reported = true;
	stream->lost_bytes += stream->input.offset - start;
	return error_set(err, code, PLACE "%s; %" PRIu64 " bytes are lost", stream->input.name,
			 start, cause, stream->input.offset - start);
}

static int reach_end(struct chunk_stream *stream, size_t bytes_left, struct pebt_error *err)
{
	const struct input *input = &stream->input;

	stream->ended = true;
	stream->lost_bytes += bytes_left;
	if (stream->saw_end_marker && bytes_left)
		return error_set(err, PEBT_ECORRUPT,
				 PLACE "more bytes follow the end of the trace, and were not read",
				 input->name, input->offset);
	if (stream->saw_end_marker)
		return 0;
	return error_set(err, PEBT_ETRUNCATED,
			 PLACE
			 "the trace has no end marker: it was cut short, or is still being written",
			 input->name, input->offset + bytes_left);
}

static int read_payload(struct chunk_stream *stream, struct chunk *chunk, struct pebt_error *err)
{
	const struct chunk_header *header = &chunk->header;
	struct input *input = &stream->input;
	size_t size = CHUNK_HEADER_SIZE + (size_t)header->stored_size;
	const uint8_t *payload;
	struct cursor bytes;
	int ret = input_peek(input, size, &bytes, err);

	if (ret < 0)
		return ret;
	cursor_bytes(&bytes, CHUNK_HEADER_SIZE, "chunk header");
	payload = cursor_bytes(&bytes, header->stored_size, "payload");
	if (!payload)
		return skip_damage(stream, PEBT_ETRUNCATED, "the file stops inside a chunk", err);
	if (crc32c(0, payload, header->stored_size) != header->payload_crc)
		return skip_damage(stream, PEBT_ECORRUPT, "a chunk fails its checksum", err);
	buffer_clear(&chunk->payload);
	buffer_put(&chunk->payload, payload, header->stored_size);
	if (chunk->payload.failed)
		return error_no_memory(err);
	input_consume(input, size);
	stream->next_sequence = header->sequence + 1;
	stream->gap_reported = false;
	stream->saw_end_marker = header->type == CHUNK_END;
	return 1;
}

int chunk_stream_next(struct chunk_stream *stream, struct chunk *chunk, struct pebt_error *err)
{
	struct cursor bytes;
	int ret;

	if (stream->header_damage.code) {
		ret = error_copy(err, &stream->header_damage);
		stream->header_damage.code = 0;
		return ret;
	}
	if (stream->ended)
		return 0;
	ret = input_peek(&stream->input, CHUNK_HEADER_SIZE, &bytes, err);
	if (ret < 0)
		return ret;
	if (stream->saw_end_marker || bytes.size < CHUNK_HEADER_SIZE)
		return reach_end(stream, bytes.size, err);
	if (!chunk_header_decode(bytes, &chunk->header))
		return skip_damage(stream, PEBT_ECORRUPT, "a chunk header is damaged", err);
	chunk->offset = stream->input.offset;
	if (chunk->header.sequence < stream->next_sequence)
		return skip_damage(stream, PEBT_ECORRUPT, "a chunk is repeated or out of order",
				   err);
	if (chunk->header.sequence > stream->next_sequence && !stream->gap_reported) {
		stream->gap_reported = true;
		return error_set(err, PEBT_ECORRUPT,
				 PLACE "chunks %" PRIu64 " to %" PRIu64 " are missing",
				 stream->input.name, chunk->offset, stream->next_sequence,
				 chunk->header.sequence - 1);
	}
	return read_payload(stream, chunk, err);
}

struct chunk_header chunk_stream_peek(struct chunk_stream *stream)
{
	struct chunk_header header;
	struct cursor bytes;

	return input_peek(&stream->input, CHUNK_HEADER_SIZE, &bytes, NULL) == 0 &&
			       chunk_header_decode(bytes, &header)
		       ? header
		       : (struct chunk_header){ 0 };
}

void chunk_stream_pass_over(struct chunk_stream *stream, uint64_t end)
{
	input_seek(&stream->input, end);
	stream->next_sequence++;
}

int chunk_read_at(const struct input *input, uint64_t offset, struct chunk *chunk,
		  struct pebt_error *err)
{
	uint8_t header[CHUNK_HEADER_SIZE];
	int ret = input_read_at(input, offset, header, sizeof(header), err);

	chunk->offset = offset;
	buffer_clear(&chunk->payload);
	if (ret > 0)
		ret = chunk_header_decode(cursor_over(header, sizeof(header)), &chunk->header) &&
		      chunk->header.stored_size <= input->size - offset;
	if (ret > 0)
		ret = buffer_extend(&chunk->payload, chunk->header.stored_size)
			      ? input_read_at(input, offset + sizeof(header), chunk->payload.data,
					      chunk->payload.size, err)
			      : error_no_memory(err);
	if (ret < 0 || (ret && crc32c(0, chunk->payload.data, chunk->payload.size) ==
				       chunk->header.payload_crc))
		return ret < 0 ? ret : 0;
	return error_set(err, PEBT_ECORRUPT, PLACE "there is no whole chunk here any more",
			 input->name, offset);
}

void chunk_stream_close(struct chunk_stream *stream)
{
	input_close(&stream->input);
}
