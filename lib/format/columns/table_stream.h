/* SPDX-License-Identifier: MIT */
/* Decodes the columns of a large table a block at a time, to keep them in the cache. */
#ifndef FORMAT_COLUMNS_TABLE_STREAM_H
#define FORMAT_COLUMNS_TABLE_STREAM_H

#include "format/columns/table_reader.h"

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
