/* SPDX-License-Identifier: MIT */
/* Lays out the tables that people read, as text or Markdown, and fits text to a terminal. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include "base/array.h"
#include "table/column.h"
#include "table/document.h"

/* A line of text above a row. */
struct table_remark {
	size_t row;
	size_t start; /* in `remark_text` */
};

/* The cells of the wanted columns, row by row, held back until their widths are known. */
struct text_grid {
	const char *unknown_text;
	struct buffer cells; /* as put_shown() gives them */
	ARRAY(size_t) cell_ends;
	ARRAY(struct table_remark) remarks;
	struct buffer remark_text;
};

void text_grid_print(const struct text_grid *grid, const struct table_column *columns, size_t count,
		     const struct document *document);
void text_grid_free(struct text_grid *grid);

#endif
