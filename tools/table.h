/* SPDX-License-Identifier: MIT */
/* The one table printer. Give it the cells row by row; it appends to the results. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include "base/array.h"
#include "base/key_table.h"
#include "json.h"

enum output_format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_DOT, /* no table has it */
	FORMAT_MARKDOWN,
	FORMAT_HTML,
};

static inline bool format_is_for_people(enum output_format format)
{
	return format != FORMAT_CSV && format != FORMAT_JSON;
}

struct table_column {
	const char *name;
	bool is_numeric;  /* so text aligns it to the right */
	bool is_optional; /* so text leaves it out if none of its values is known */
	bool is_own_text; /* no trace has a say in it, so Markdown need not show it as code */
};

/* In a page, a cell may be a link to a function, or the start of one of its blocks. */
struct table_mark {
	size_t cell;
	uint32_t function;
	bool is_link;
	uint64_t address;
};

struct table_printer {
	enum output_format format;
	const struct table_column *columns;
	size_t column_count;
	size_t cell_count;
	struct json json;
	const char *unknown_text;
	uint64_t known_columns; /* a bit for each that has had a value */

	/* Tables for people are held back until their widths and columns are known. */
	struct buffer cells;
	ARRAY(size_t) cell_ends;

	const struct key_table *functions; /* that the page lists, see sites.h; may be NULL */
	ARRAY(struct table_mark) marks;
	bool keeps_order; /* so a page offers no sorting */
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

/* A histogram bar. It is unknown unless it goes to a terminal or into a page. */
void table_bar(struct table_printer *table, uint64_t part, uint64_t whole);

void table_end(struct table_printer *table);

/* For table_end(): these print a table that was held back. */
void table_print_text(const struct table_printer *table);
void table_print_markdown(const struct table_printer *table);
void table_print_html(const struct table_printer *table);

#endif
