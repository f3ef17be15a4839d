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

#endif
