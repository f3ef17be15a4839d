/* SPDX-License-Identifier: MIT */
/* The one table printer. Give it the cells row by row; it appends to the results. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include "base/array.h"
#include "json.h"

enum output_format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_DOT, /* no table has it */
};

struct table_column {
	const char *name;
	bool is_numeric;  /* so text aligns it to the right */
	bool is_optional; /* so text leaves it out if none of its values is known */
};

struct table_printer {
	enum output_format format;
	const struct table_column *columns;
	size_t column_count;
	size_t cell_count;
	struct json json;
	const char *unknown_text;
	uint64_t known_columns; /* a bit for each that has had a value */

	/* Text is held back until the widths are known. */
	struct buffer cells;
	ARRAY(size_t) cell_ends;
};

/* The columns, at most 64, end with one that has no name. */
void table_begin(struct table_printer *table, enum output_format format,
		 const struct table_column *columns);

/* For a cell that the caller appends to this buffer, in the table's format. */
struct buffer *table_begin_cell(struct table_printer *table);
void table_end_cell(struct table_printer *table);

/* An unknown value: null in JSON, empty in CSV, and a dash in text. */
void table_unknown(struct table_printer *table);

/* NULL is unknown. */
void table_text(struct table_printer *table, const char *text);

void table_number(struct table_printer *table, bool known, uint64_t value);
void table_address(struct table_printer *table, bool known, uint64_t value);

/* These are unknown if `whole` is 0. A share is a percentage in text, and a fraction elsewhere. */
void table_share(struct table_printer *table, uint64_t part, uint64_t whole);
void table_mean(struct table_printer *table, uint64_t sum, uint64_t whole);

/* A histogram bar. It is unknown unless the text goes to a terminal. */
void table_bar(struct table_printer *table, uint64_t part, uint64_t whole);

void table_end(struct table_printer *table);

#endif
