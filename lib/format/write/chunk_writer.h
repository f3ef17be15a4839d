/* SPDX-License-Identifier: MIT */
/* Writes chunks one after another, and keeps their index. See "Framing" in format-spec/. */
#ifndef FORMAT_WRITE_CHUNK_WRITER_H
#define FORMAT_WRITE_CHUNK_WRITER_H

#include "base/output.h"
#include "format/columns/column_writer.h"
#include "format/container/framing.h"

struct held_chunk {
	enum chunk_type type;
	uint64_t raw_size;
	struct buffer payload, summary;
};

typedef ARRAY(struct held_chunk) held_chunks;

struct chunk_writer {
	/* Set this in a zeroed one, instead of opening it, to keep its chunks in memory. */
	bool holds_chunks;
	held_chunks held;

	struct output output;
	uint64_t sequence;
	struct buffer index; /* of the chunks since the last index chunk */
	uint64_t last_index_offset;
	struct column_writer columns;
};

/* Takes over `output`, even on failure, and writes the file header. */
int chunk_writer_open(struct chunk_writer *writer, struct output *output, struct pebt_error *err);

/* `summary` goes into the index, and may be NULL. */
int chunk_writer_put(struct chunk_writer *writer, enum chunk_type type,
		     const struct column_writer *columns, const struct buffer *summary,
		     struct pebt_error *err);

int chunk_writer_put_held(struct chunk_writer *writer, const struct held_chunk *chunk,
			  struct pebt_error *err);
void held_chunks_free(held_chunks *chunks);
/* Writes the index and the end marker, and commits the output. */
int chunk_writer_finish(struct chunk_writer *writer, uint64_t samples, struct pebt_error *err);

void chunk_writer_close(struct chunk_writer *writer);

#endif
