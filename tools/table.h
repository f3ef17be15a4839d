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
};

struct table_column {
	const char *name;
	bool is_numeric; /* so text aligns it to the right */
};

struct table_printer {
	enum output_format format;
	const struct table_column *columns;
	size_t column_count;
	size_t cell_count;
	struct json json;

	/* Text is held back until the widths are known. */
	struct buffer cells;
	ARRAY(size_t) cell_ends;
};

void table_begin(struct table_printer *table, enum output_format format,
		 const struct table_column *columns, size_t column_count);

/* An unknown value: null in JSON, empty in CSV, and a dash in text. */
void table_unknown(struct table_printer *table);

/* NULL is unknown. */
void table_text(struct table_printer *table, const char *text);

void table_number(struct table_printer *table, bool known, uint64_t value);
void table_address(struct table_printer *table, bool known, uint64_t value);

/* These are unknown if `whole` is 0. A share is a percentage in text, and a fraction elsewhere. */
void table_share(struct table_printer *table, uint64_t part, uint64_t whole);
void table_mean(struct table_printer *table, uint64_t sum, uint64_t whole);

/* A histogram bar, for text on a terminal. */
void table_bar(struct table_printer *table, uint64_t part, uint64_t whole);

void table_end(struct table_printer *table);

#endif
