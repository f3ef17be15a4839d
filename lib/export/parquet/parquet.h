/* SPDX-License-Identifier: MIT */
/*
 * Writes a table as a Parquet file, a row at a time, and holds one row group in memory. It is the
 * small part of the format that flat tables need; Debian has no C library for it.
 */
#ifndef EXPORT_PARQUET_PARQUET_H
#define EXPORT_PARQUET_PARQUET_H

#include "export/parquet/column_chunk.h"
#include "table/table.h"

/*
 * Set up `table`, and zero the rest. Describe its columns with a blank row before parquet_begin().
 * Texts are told apart by their addresses, so they must stay as they are until parquet_end().
 */
struct parquet {
	struct result_table table;
	struct table_column *columns[MAX_TABLE_COLUMNS]; /* in the order of `table.chosen` */
	size_t column_count;
	size_t room;       /* for rows, in a row group */
	uint64_t all_rows; /* in the row groups that are written */

	struct column_chunk_writer chunks;
	struct buffer groups; /* their RowGroup structs, for the footer */
	size_t group_count;
	int result;
	struct pebt_error error;
};

/* `rows` is a guess, to size the row groups. Unless it fails, parquet_end() must follow. */
int parquet_begin(struct parquet *file, struct sink *sink, uint64_t rows, struct pebt_error *err);

/* Instead of table_end_row(). False once writing has failed; parquet_end() says why. */
bool parquet_end_row(struct parquet *file);

/* Writes the rest, and frees all. It is for the caller to finish the sink. */
int parquet_end(struct parquet *file, struct pebt_error *err);

#endif
