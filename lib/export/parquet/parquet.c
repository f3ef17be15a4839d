/* SPDX-License-Identifier: MIT */
/* The names and numbers are those of parquet.thrift. */
#include "export/parquet/parquet.h"

#include "base/error.h"
#include "base/words.h"

#define MAGIC "PAR1"

enum {
	FORMAT_VERSION = 1,
	ROWS_IN_GROUP = 120 * 1024, /* what DuckDB gives to one thread */
};

/* The ids of fields. */
enum {
	FILE_VERSION = 1,
	FILE_SCHEMA = 2,
	FILE_ROWS = 3,
	FILE_ROW_GROUPS = 4,
	FILE_CREATED_BY = 6,
	FILE_COLUMN_ORDERS = 7,

	GROUP_COLUMNS = 1,
	GROUP_RAW_SIZE = 2,
	GROUP_ROWS = 3,

	ORDER_OF_TYPE = 1,
};

static void parquet_free(struct parquet *file)
{
	for (size_t i = 0; i < file->column_count; i++) {
		free(file->columns[i]->held.values);
		free(file->columns[i]->held.is_known);
	}
	column_chunk_writer_free(&file->chunks);
	buffer_free(&file->groups);
}

/* Adds the wanted columns of that name, or all of them if it is no word. */
static void add_columns(struct parquet *file, struct word name)
{
	for (size_t i = 0; i < file->table.column_count; i++) {
		struct table_column *column = &file->table.columns[i];

		if (column->is_wanted && (!name.text || word_is(name, column->name)))
			file->columns[file->column_count++] = column;
	}
}

int parquet_begin(struct parquet *file, struct sink *sink, uint64_t rows, struct pebt_error *err)
{
	struct word names = word_of(file->table.chosen);

	table_end_row(&file->table);
	file->room = min_u64(max_u64(rows, 1), ROWS_IN_GROUP);
	file->chunks.sink = sink;
	if (!names.text)
		add_columns(file, names);
	while (names.text)
		add_columns(file, word_split(&names, ' '));
	for (size_t i = 0; i < file->column_count; i++) {
		struct held_cells *cells = &file->columns[i]->held;

		cells->values = malloc(file->room * sizeof(*cells->values));
		cells->is_known = malloc(file->room);
		if (!cells->values || !cells->is_known) {
			parquet_free(file);
			return error_no_memory(err);
		}
	}
	put_plain(&sink->bytes, MAGIC);
	return 0;
}

static void write_row_group(struct parquet *file)
{
	struct thrift group = { .out = &file->groups };
	uint64_t raw_bytes = file->chunks.raw_bytes;

	thrift_begin(&group, THRIFT_ITEM);
	thrift_list(&group, GROUP_COLUMNS, THRIFT_STRUCT, file->column_count);
	for (size_t i = 0; i < file->column_count; i++) {
		if (file->result == 0)
			file->result = column_chunk_write(&file->chunks, file->columns[i],
							  file->table.rows, &group, &file->error);
		file->columns[i]->held.known = 0;
	}
	thrift_i64(&group, GROUP_RAW_SIZE, file->chunks.raw_bytes - raw_bytes);
	thrift_i64(&group, GROUP_ROWS, file->table.rows);
	thrift_end(&group);
	file->group_count++;
	file->all_rows += file->table.rows;
	file->table.rows = 0;
}

bool parquet_end_row(struct parquet *file)
{
	table_end_row(&file->table);
	if (file->table.rows == file->room)
		write_row_group(file);
	return file->result == 0;
}

static void write_footer(const struct parquet *file)
{
	struct buffer *out = &file->chunks.sink->bytes;
	struct thrift footer = { .out = out };
	size_t start = out->size;

	thrift_begin(&footer, THRIFT_ITEM);
	thrift_i32(&footer, FILE_VERSION, FORMAT_VERSION);
	put_parquet_schema(&footer, FILE_SCHEMA, file->columns, file->column_count);
	thrift_i64(&footer, FILE_ROWS, file->all_rows);
	thrift_list(&footer, FILE_ROW_GROUPS, THRIFT_STRUCT, file->group_count);
	buffer_put(out, file->groups.data, file->groups.size);
	out->failed |= file->groups.failed;
	/* Readers distrust the statistics of a writer whose name is not in this form. */
	thrift_string(&footer, FILE_CREATED_BY, "pebt version " PACKAGE_VERSION);
	/* Without their orders, the columns' bounds mean nothing. */
	thrift_list(&footer, FILE_COLUMN_ORDERS, THRIFT_STRUCT, file->column_count);
	for (size_t i = 0; i < file->column_count; i++) {
		thrift_begin(&footer, THRIFT_ITEM);
		thrift_empty_struct(&footer, ORDER_OF_TYPE);
		thrift_end(&footer);
	}
	thrift_end(&footer);
	buffer_put_le(out, out->size - start, sizeof(uint32_t));
	put_plain(out, MAGIC);
}

int parquet_end(struct parquet *file, struct pebt_error *err)
{
	if (file->table.rows)
		write_row_group(file);
	if (file->result == 0) {
		write_footer(file);
		file->result = sink_flush(file->chunks.sink, &file->error);
	}
	parquet_free(file);
	return file->result < 0 ? error_copy(err, &file->error) : 0;
}
