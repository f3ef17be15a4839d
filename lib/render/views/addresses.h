/* SPDX-License-Identifier: MIT */
/* How tables show addresses in the code. */
#ifndef RENDER_VIEWS_ADDRESSES_H
#define RENDER_VIEWS_ADDRESSES_H

#include "query/naming/source_frames.h"
#include "query/naming/symbolizer.h"
#include "render/text/table.h"

/* The columns that table_address_fields(), table_line_fields() and table_inlining_fields() fill. */
/* clang-format off */
#define ADDRESS_COLUMNS(prefix) \
	{ .name = prefix "object" }, { .name = prefix "addr" }, { .name = prefix "addr_kind" }, \
	{ .name = prefix "symbol" }, { .name = prefix "offset" }
#define LINE_COLUMNS(prefix) { .name = prefix "file" }, { .name = prefix "line" }
#define INLINING_COLUMNS(prefix) { .name = prefix "inlined" }, LINE_COLUMNS(prefix "own_")
/* clang-format on */

void table_address_fields(struct table_printer *table, struct symbolizer *symbolizer,
			  const struct symbolized *where);
void table_symbol_fields(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct symbolized *where);
void table_line_fields(struct table_printer *table, struct source_line line);

void table_inlining_fields(struct table_printer *table, struct symbolizer *symbolizer,
			   struct source_origin origin);

/* For people: a mangled name, demangled and shortened. In a table, it may be NULL. */
void put_function_label(struct buffer *out, struct symbolizer *symbolizer, const char *name);
void table_function_label(struct table_printer *table, struct symbolizer *symbolizer,
			  const char *name);

/* For people, such as "main+0x1c (program)". */
void put_address_label(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where, bool with_object);
void table_address_label(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct symbolized *where);

/* Such as "main.c:12". */
void put_line_label(struct buffer *out, struct source_line line);
void table_line_label(struct table_printer *table, struct source_line line);

/* The same, or such as "stl_algo.h:80 from main.cc:12" where a library's code was inlined. */
void put_origin_label(struct buffer *out, struct source_origin origin);
void table_origin_label(struct table_printer *table, struct source_origin origin);

#endif
