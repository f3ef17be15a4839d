/* SPDX-License-Identifier: MIT */
/* Decodes the integer columns of a data chunk on demand, and checks their bounds. */
#ifndef FORMAT_COLUMNS_TABLE_READER_H
#define FORMAT_COLUMNS_TABLE_READER_H

#include "format/columns/schema.h"

struct table_reader {
	struct column_reader *columns;
	uint64_t entries; /* in all of the chunk's branch stacks */
	struct tables tables;
	bool loaded[COLUMN_COUNT];
};

/*
 * Gives the greatest value that a column may hold. Fails if the column has rows but no value is
 * valid.
 */
int table_reader_highest(const struct table_reader *stored, enum column column, uint64_t *highest,
			 struct pebt_error *err);

/* Decodes a column into `tables`, unless it is loaded already. */
int table_reader_load(struct table_reader *stored, enum column column, struct pebt_error *err);

int table_reader_load_table(struct table_reader *stored, enum table table, struct pebt_error *err);

/* Loads a column that gives each sample's number of items, and checks it against their total. */
int table_reader_load_lengths(struct table_reader *stored, enum column column, uint64_t total,
			      struct pebt_error *err);

static inline uint64_t table_reader_get(const struct table_reader *stored, enum column column,
					size_t row)
{
	return tables_get(&stored->tables, column, row);
}

static inline uint32_t table_reader_rows(const struct table_reader *stored, enum table table)
{
	return stored->tables.rows[table];
}

enum {
	MAX_STREAMED_COLUMNS = 4
};

struct column_stream {
	enum column column;
	bool is_absent;
	uint64_t highest;
	struct buffer storage;
	struct integer_reader reader;
	uint64_t values[INTEGER_BLOCK_ROWS];
};

/* Some columns of one table, side by side. Zeroed, it is ready to open. */
struct table_stream {
	struct column_stream columns[MAX_STREAMED_COLUMNS];
	size_t column_count, rows;
	size_t first_row, count; /* of the current block */
};

/*
 * `columns` ends with COLUMN_NONE, and gives the order of `stream->columns`. None of them may have
 * lanes.
 */
int table_stream_open(struct table_stream *stream, struct table_reader *stored,
		      const enum column *columns, struct pebt_error *err);

/* Gives 1 for a block whose values are within their bounds, or 0 at the end. */
int table_stream_next(struct table_stream *stream, struct pebt_error *err);

void table_stream_free(struct table_stream *stream);

#endif
