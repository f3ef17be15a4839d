/* SPDX-License-Identifier: MIT */
/* How tables show places in the code. */
#ifndef TOOLS_SITES_H
#define TOOLS_SITES_H

#include "analysis/symbolizer.h"
#include "table.h"

/* The columns that table_site_fields() and table_line_fields() fill. */
/* clang-format off */
#define SITE_COLUMNS(prefix) \
	{ prefix "object" }, { prefix "addr" }, { prefix "addr_kind" }, { prefix "symbol" }, \
	{ prefix "offset" }
#define LINE_COLUMNS(prefix) { prefix "file" }, { prefix "line" }
/* clang-format on */

void table_site_fields(struct table_printer *table, struct symbolizer *symbolizer,
		       const struct site *site);
void table_symbol_fields(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct site *site);
void table_line_fields(struct table_printer *table, struct source_line line);

/* For people, such as "main+0x1c (program)". */
void put_site_label(struct buffer *out, struct symbolizer *symbolizer, const struct site *site,
		    bool with_object);
void table_site_label(struct table_printer *table, struct symbolizer *symbolizer,
		      const struct site *site);

/* Gives a function's number among those that a page lists, or KEY_NONE without memory. */
uint32_t page_list_function(struct key_table *functions, const struct site *start);

/* In a page that lists the site's function, the next cell links to that, or, unless `block` is
 * NULL, is the start of that block of it. */
void table_mark_site(struct table_printer *table, const struct site *site, const uint64_t *block);

/* Such as "main.c:12". */
void table_line_label(struct table_printer *table, struct source_line line);

#endif
