/* SPDX-License-Identifier: MIT */
/* Lays out the tables that people read. Their cells hold text as put_shown() gives it. */
#ifndef RENDER_TEXT_TABLE_LAYOUT_H
#define RENDER_TEXT_TABLE_LAYOUT_H

#include "base/array.h"
#include "render/text/document.h"
#include "render/text/json.h"

enum {
	MAX_TABLE_COLUMNS = 64
};

struct table_column {
	const char *name;
	bool is_numeric;    /* so text aligns it to the right */
	bool is_optional;   /* so text leaves it out if none of its values is known */
	bool counts_events; /* so a ranked table names it after their unit */
	bool is_own_text; /* never holds text from a trace, so Markdown need not show it as code */
};

/* A line of text between two rows. */
struct table_remark {
	size_t cell;  /* the first of the row below it */
	size_t start; /* in `remark_text` */
};

struct table_printer {
	const struct document *document;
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

	ARRAY(struct table_remark) remarks;
	struct buffer remark_text;
	bool counts_nanoseconds; /* in table_events() */
};

/* These print a table whose cells have all been given. */
void table_print_text(const struct table_printer *table);
void table_print_markdown(const struct table_printer *table);

#endif
