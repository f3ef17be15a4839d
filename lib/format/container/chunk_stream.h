/* SPDX-License-Identifier: MIT */
/* Reads the chunks of a trace in order, and finds its way past damage. */
#ifndef FORMAT_CONTAINER_CHUNK_STREAM_H
#define FORMAT_CONTAINER_CHUNK_STREAM_H

#include "base/buffer.h"
#include "base/input.h"
#include "format/container/framing.h"

struct chunk {
	struct chunk_header header;
	uint64_t offset;
	struct buffer payload;
};

struct chunk_stream {
	struct input input;
	struct format_version version;
	struct pebt_error header_damage; /* reported by the first read */
	uint64_t next_sequence, lost_bytes;
	bool gap_reported; /* so missing chunks are not reported a second time */
	bool saw_end_marker, ended;
};

/* Takes over `input`, even on failure. */
int chunk_stream_open(struct chunk_stream *stream, struct input *input, struct pebt_error *err);

/*
 * Gives 1 for a chunk whose checksums are right, or 0 at the end. After -PEBT_ECORRUPT or
 * -PEBT_ETRUNCATED it may be called again.
 */
int chunk_stream_next(struct chunk_stream *stream, struct chunk *chunk, struct pebt_error *err);

/* Returns the next header without consuming it, or zeros if it is not intact. */
struct chunk_header chunk_stream_peek(struct chunk_stream *stream);

/* Moves past one chunk of a seekable input, unread. */
void chunk_stream_pass_over(struct chunk_stream *stream, uint64_t end);

/* Reads one chunk of a seekable input, and checks its checksums. */
int chunk_read_at(const struct input *input, uint64_t offset, struct chunk *chunk,
		  struct pebt_error *err);

void chunk_stream_close(struct chunk_stream *stream);

#endif
