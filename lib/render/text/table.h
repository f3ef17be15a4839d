/* SPDX-License-Identifier: MIT */
/* Prints tables in every output format. Give it the cells row by row. */
#ifndef RENDER_TEXT_TABLE_H
#define RENDER_TEXT_TABLE_H

#include "base/array.h"
#include "base/key_table.h"
#include "render/text/table_layout.h"

/* The columns, at most 64, end with one that has no name. */
void table_begin(struct table_printer *table, const struct document *document,
		 const struct table_column *columns);

/* Starts a cell whose text the caller appends to the returned buffer, in the table's format. */
struct buffer *table_begin_cell(struct table_printer *table);
void table_end_cell(struct table_printer *table);

/* An unknown value: null in JSON, empty in CSV, and a dash in text. */
void table_unknown(struct table_printer *table);

/* NULL is unknown. */
void table_text(struct table_printer *table, const char *text);

void table_number(struct table_printer *table, bool known, uint64_t value);
/* A number that names something, such as a pid, and so has no separators. */
void table_id(struct table_printer *table, bool known, int64_t value);

/* A sum of periods, for people. A time is shown in milliseconds. */
void table_events(struct table_printer *table, uint64_t value);

void table_address(struct table_printer *table, bool known, uint64_t value);

/* These are unknown if `whole` is 0. A share is a percentage in text, and a fraction elsewhere. */
void table_share(struct table_printer *table, uint64_t part, uint64_t whole);
void table_mean(struct table_printer *table, uint64_t sum, uint64_t whole);

/* The same for estimates, which are unknown if they are not finite. */
void table_real_share(struct table_printer *table, double share);
void table_real(struct table_printer *table, double value);

void table_bool(struct table_printer *table, bool value);

/* A histogram bar. It is unknown unless it goes to a terminal or into a page. */
void table_bar(struct table_printer *table, uint64_t part, uint64_t whole);

/* For text only: starts a line above the next row, which the caller appends with its newline. */
struct buffer *table_begin_remark(struct table_printer *table);

void table_end(struct table_printer *table);

#endif
