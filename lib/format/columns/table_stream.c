/* SPDX-License-Identifier: MIT */
/* Decodes the columns of a large table a block at a time, to keep them in the cache. */
#include "format/columns/table_reader.h"

#include "base/error.h"

static int open_column(struct column_stream *stream, struct table_reader *stored,
		       enum column column, struct pebt_error *err)
{
	int ret = table_reader_highest(stored, column, &stream->highest, err);

	stream->column = column;
	if (ret == 0)
		ret = column_open_integers(stored->columns, column_specs[column].name,
					   table_reader_rows(stored, column_specs[column].table),
					   (struct lanes){ 0 }, &stream->storage, &stream->reader,
					   err);
	stream->is_absent = ret == 0;
	if (stream->is_absent)
		memset(stream->values, 0, sizeof(stream->values));
	return ret < 0 ? ret : 0;
}

int table_stream_open(struct table_stream *stream, struct table_reader *stored,
		      const enum column *columns, struct pebt_error *err)
{
	int ret = 0;

	stream->rows = table_reader_rows(stored, column_specs[*columns].table);
	stream->column_count = stream->first_row = stream->count = 0;
	for (; *columns != COLUMN_NONE && ret == 0; columns++)
		ret = open_column(&stream->columns[stream->column_count++], stored, *columns, err);
	return ret;
}

int table_stream_next(struct table_stream *stream, struct pebt_error *err)
{
	stream->first_row += stream->count;
	stream->count = min_u64(stream->rows - stream->first_row, INTEGER_BLOCK_ROWS);
	for (size_t i = 0; i < stream->column_count; i++) {
		struct column_stream *column = &stream->columns[i];
		size_t bad;

		if (column->is_absent)
			continue;
		integer_reader_take(&column->reader, column->values, stream->count);
		bad = integers_find_above(column->values, stream->count, column->highest);
		if (bad < stream->count)
			return column_reject(column_specs[column->column].name,
					     stream->first_row + bad, "is out of range", err);
	}
	return stream->count > 0;
}

void table_stream_free(struct table_stream *stream)
{
	for (size_t i = 0; i < COUNT_OF(stream->columns); i++) {
		buffer_free(&stream->columns[i].storage);
		integer_reader_free(&stream->columns[i].reader);
	}
}
