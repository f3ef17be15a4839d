/* SPDX-License-Identifier: MIT */
/*
 * How tables show places in the code: as several columns for programs, and as one label for people.
 */
#ifndef TABLE_ADDRESSES_H
#define TABLE_ADDRESSES_H

#include "query/naming/source_frames.h"
#include "table/table.h"

/* `object`, `addr` and `addr_kind`, and then symbol_columns(). */
void address_columns(struct result_table *table, const char *prefix,
		     const struct symbolized *where);

/* `symbol` and `offset`. */
void symbol_columns(struct result_table *table, const char *prefix, const struct symbolized *where);

/* `file` and `line`. */
void line_columns(struct result_table *table, const char *prefix, struct source_line line);

/* `inlined`, `own_file` and `own_line`. */
void inlining_columns(struct result_table *table, const char *prefix, struct source_origin origin);

/* The labels. Each is empty for NULL, or for a line with no file. */

/* A mangled name, as symbolizer_label() shows it. */
void put_function_label(struct buffer *out, struct symbolizer *symbolizer, const char *name);

/* Such as "main+0x1c (program)". */
void put_address_label(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where, bool with_object);

/* Such as "main.c:12". */
void put_line_label(struct buffer *out, struct source_line line);

/* The same, or such as "stl_algo.h:80 from main.cc:12" where a library's code was inlined. */
void put_origin_label(struct buffer *out, struct source_origin origin);

/* Columns of those. The arguments after the second are members of a column_description. */
#define FUNCTION_LABEL_COLUMN(table, name, ...)                                                    \
	LABEL_COLUMN(table, put_function_label(&(table)->label, (table)->symbolizer, name),        \
		     __VA_ARGS__)
#define ADDRESS_LABEL_COLUMN(table, where, ...)                                                    \
	LABEL_COLUMN(table, put_address_label(&(table)->label, (table)->symbolizer, where, true),  \
		     .extra = EXTRA_OBJECT, __VA_ARGS__)
#define LINE_LABEL_COLUMN(table, line, ...)                                                        \
	LABEL_COLUMN(table, put_line_label(&(table)->label, line), __VA_ARGS__)
#define ORIGIN_LABEL_COLUMN(table, origin, ...)                                                    \
	LABEL_COLUMN(table, put_origin_label(&(table)->label, origin),                             \
		     .extra = EXTRA_LIBRARY_LINE, __VA_ARGS__)

#endif
