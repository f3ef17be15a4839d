/* SPDX-License-Identifier: MIT */
/*
 * Writes a table as a Parquet file, a cell at a time, and holds one row group in memory. It is the
 * small part of the format that flat tables need; Debian has no C library for it.
 */
#ifndef EXPORT_PARQUET_PARQUET_H
#define EXPORT_PARQUET_PARQUET_H

#include "export/parquet/column_chunk.h"

struct parquet {
	const struct parquet_column *columns;
	ARRAY(struct cells) cells; /* by column */
	struct cells *next;        /* that of the next cell */
	size_t rows, room;         /* in this row group */
	uint64_t all_rows;         /* in those before it */

	struct column_chunk_writer chunks;
	struct buffer groups; /* their RowGroup structs, for the footer */
	size_t group_count;
	int result;
	struct pebt_error error;
};

/* `rows` is a guess at their number, to size the row groups. Unless it fails, parquet_end() must
 * follow. */
int parquet_begin(struct parquet *file, struct sink *sink, const struct parquet_column *columns,
		  uint64_t rows, struct pebt_error *err);

/* Call after a cell for each column. False once writing has failed; parquet_end() says why. */
bool parquet_end_row(struct parquet *file);

/* Writes the rest, and frees all. It is for the caller to finish the sink. */
int parquet_end(struct parquet *file, struct pebt_error *err);

/* For any type of column but text and reals. The cell is null unless it is known. */
static inline void parquet_word(struct parquet *file, bool is_known, uint64_t value)
{
	struct cells *cells = file->next++;

	cells->is_known[file->rows] = is_known;
	cells->values[cells->known] = value;
	cells->known += is_known;
}

/* For a PARQUET_INTEGER column. A number too great for it, such as a saturated sum, is null. */
static inline void parquet_count(struct parquet *file, bool is_known, uint64_t value)
{
	parquet_word(file, is_known && value <= INT64_MAX, value);
}

/* Texts are told apart by their addresses, so they must stay as they are until parquet_end(). */
static inline void parquet_text(struct parquet *file, const char *text)
{
	parquet_word(file, text, (uintptr_t)text);
}

/* For a PARQUET_REAL column. It is null if `whole` is 0. */
static inline void parquet_ratio(struct parquet *file, uint64_t part, uint64_t whole)
{
	double ratio = whole ? (double)part / (double)whole : 0;
	uint64_t bits;

	memcpy(&bits, &ratio, sizeof(bits));
	parquet_word(file, whole, bits);
}

#endif
