/* SPDX-License-Identifier: MIT */
/* How tables show addresses in the code. */
#ifndef RENDER_VIEWS_ADDRESSES_H
#define RENDER_VIEWS_ADDRESSES_H

#include "query/naming/symbolizer.h"
#include "render/text/table.h"

/* The columns that table_address_fields() and table_line_fields() fill. */
/* clang-format off */
#define ADDRESS_COLUMNS(prefix) \
	{ .name = prefix "object" }, { .name = prefix "addr" }, { .name = prefix "addr_kind" }, \
	{ .name = prefix "symbol" }, { .name = prefix "offset" }
#define LINE_COLUMNS(prefix) { .name = prefix "file" }, { .name = prefix "line" }
/* clang-format on */

void table_address_fields(struct table_printer *table, struct symbolizer *symbolizer,
			  const struct symbolized *where);
void table_symbol_fields(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct symbolized *where);
void table_line_fields(struct table_printer *table, struct source_line line);

/* For people, such as "main+0x1c (program)". */
void put_address_label(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where, bool with_object);
void table_address_label(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct symbolized *where);

/* Gives a function's number among those that a page lists, or KEY_NONE without memory. */
uint32_t page_list_function(struct key_table *functions, const struct symbolized *start);

/*
 * If the page lists the address's function, makes the next cell a link to it. If `block` is not
 * NULL, the cell marks the start of that block instead.
 */
void table_mark_address(struct table_printer *table, const struct symbolized *where,
			const uint64_t *block);

/* Such as "main.c:12". */
void table_line_label(struct table_printer *table, struct source_line line);

#endif
