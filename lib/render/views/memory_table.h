/* SPDX-License-Identifier: MIT */
/* The table of `pebt mem`. */
#ifndef RENDER_VIEWS_MEMORY_TABLE_H
#define RENDER_VIEWS_MEMORY_TABLE_H

#include "analysis/samples/memory.h"
#include "render/views/view.h"

/* The report must have joined the query, which must have run. */
int memory_table_show(const struct document *document, const struct pebt_query *query,
		      struct memory_report *report, struct pebt_error *err);

#endif
