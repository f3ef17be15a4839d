/* SPDX-License-Identifier: MIT */
/*
 * Finds the columns in a chunk's payload, and decompresses those that are asked for.
 * See "Columns" in format-spec/. A zeroed reader is ready to open.
 */
#ifndef FORMAT_COLUMNS_COLUMN_READER_H
#define FORMAT_COLUMNS_COLUMN_READER_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "format/columns/integers.h"

enum {
	COLUMN_NAME_SIZE = 4,
	COLUMN_REQUIRED = 1 << 0,
	COLUMN_COMPRESSED = 1 << 1,
	MAX_COLUMNS = 1024,
};

struct stored_column {
	uint32_t name;
	uint8_t flags;
	bool known;
	uint32_t raw_size;
	struct cursor bytes;
};

struct column_reader {
	ARRAY(struct stored_column) columns;
	struct ZSTD_DCtx_s *zstd;
	struct buffer scratch;
	size_t stored_size;
};

/* The payload must outlive the reading of its columns. */
int column_reader_open(struct column_reader *reader, struct cursor payload, uint32_t raw_size,
		       struct pebt_error *err);

/* Marks a column as one that this release understands. */
void column_reader_expect(struct column_reader *reader, const char *name);

/* Gives -PEBT_EVERSION if a required column was not expected. */
int column_reader_check_known(const struct column_reader *reader, struct pebt_error *err);

/*
 * Gives a column's bytes, which are empty if it is absent. They point into the payload or into
 * `storage`. If `storage` is NULL, they live only until the next read.
 */
int column_read_bytes(struct column_reader *reader, const char *name, struct buffer *storage,
		      struct cursor *bytes, struct pebt_error *err);

/* Returns 1, or 0 for an absent column. `storage` is as for column_read_bytes(). */
int column_open_integers(struct column_reader *reader, const char *name, size_t rows,
			 struct lanes lanes, struct buffer *storage,
			 struct integer_reader *integers, struct pebt_error *err);

/* An absent column, whose values are all 0, leaves `values` empty. */
int column_read_integers(struct column_reader *reader, const char *name, size_t rows,
			 struct lanes lanes, u64_array *values, struct pebt_error *err);

/* As cursor_finish(), naming the column in a failure. */
int column_finish(struct cursor *bytes, const char *name, struct pebt_error *err);

/* Gives -PEBT_ECORRUPT, for a value that cannot be right. */
int column_reject(const char *name, size_t row, const char *problem, struct pebt_error *err);

/*
 * Limits a row count by the chunk's stored size, since rows take memory even if their columns are
 * absent.
 */
int column_reader_check_rows(const struct column_reader *reader, uint64_t rows,
			     struct pebt_error *err);

void column_reader_free(struct column_reader *reader);

static inline uint64_t column_value(const u64_array *values, size_t row)
{
	return row < values->count ? values->items[row] : 0;
}

#endif
