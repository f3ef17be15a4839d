/* SPDX-License-Identifier: MIT */
/*
 * Builds a chunk's payload, column by column. See "Columns" in format-spec/. A zeroed writer is
 * ready to start. Failures are remembered until column_writer_check().
 */
#ifndef FORMAT_COLUMNS_COLUMN_WRITER_H
#define FORMAT_COLUMNS_COLUMN_WRITER_H

#include <pebt/error.h>

#include "base/buffer.h"
#include "format/columns/column_reader.h"
#include "format/columns/integers.h"

enum {
	DEFAULT_LEVEL = 3
};

/* What the bytes are like, so that zstd can be set to suit them. */
enum column_texture {
	TEXTURE_PLAIN,   /* not compressed: it is read without zstd */
	TEXTURE_TEXT,    /* short repeats are worth finding */
	TEXTURE_NUMBERS, /* short repeats are accidental, and cost more than they save */
	/* Most distant repeats are accidental too: the graph removed the real ones. */
	TEXTURE_GRAPH,
};

struct column_writer {
	struct buffer payload;
	uint64_t raw_size;
	int level;
	bool next_are_optional; /* so a reader that does not know them skips them */
	bool failed;
	struct ZSTD_CCtx_s *zstd;
	struct buffer frames;
	struct integer_planes planes;
	u64_array values;
};

/* Whether zstd has such a level. */
int column_level_check(int level, struct pebt_error *err);

void column_writer_start(struct column_writer *writer, int level);

/* An empty column is left out. */
void column_write_bytes(struct column_writer *writer, const char *name, const struct buffer *bytes,
			enum column_texture texture);

/* `values` may have fewer than `rows` items; the rest are 0. A column of zeros is left out. */
void column_write_integers(struct column_writer *writer, const char *name, const u64_array *values,
			   size_t rows, enum integer_kind kind, struct lanes lanes,
			   enum column_texture texture);

/* Copies another chunk's column as it is stored. */
void column_write_stored(struct column_writer *writer, const struct stored_column *column);

int column_writer_check(const struct column_writer *writer, struct pebt_error *err);
void column_writer_free(struct column_writer *writer);

#endif
