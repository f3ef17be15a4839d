/* SPDX-License-Identifier: MIT */
/* How tables show places in the code. */
#ifndef TOOLS_SITES_H
#define TOOLS_SITES_H

#include "analysis/symbolizer.h"
#include "table.h"

/* The columns that table_site_fields() fills. */
#define SITE_COLUMNS(prefix)                                                                       \
	{ prefix "object" }, { prefix "addr" }, { prefix "addr_kind" }, { prefix "symbol" },       \
	{                                                                                          \
		prefix "offset"                                                                    \
	}

/* `has_address` is false for a site that stands for a whole object, or all its unnamed code. */
void table_site_fields(struct table_printer *table, struct symbolizer *symbolizer,
		       const struct site *site, bool has_address);

/* One cell for people, such as "main+0x1c (program)". */
void table_site_label(struct table_printer *table, struct symbolizer *symbolizer,
		      const struct site *site, bool has_address);

#endif
