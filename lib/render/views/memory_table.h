/* SPDX-License-Identifier: MIT */
/* The table of `pebt mem`. */
#ifndef RENDER_VIEWS_MEMORY_TABLE_H
#define RENDER_VIEWS_MEMORY_TABLE_H

#include "analysis/samples/memory.h"
#include "render/views/view.h"
#include "table/table.h"

/* The variable and its field. People see them to the right of the heading `after`. */
void data_name_columns(struct result_table *table, struct data_name name, const char *after);

/* The path of its object, or NULL. */
const char *data_object_path(const struct symbolizer *symbolizer, struct data_name name);

/* The report must have joined the query, which must have run. */
int memory_table_show(const struct document *document, const struct pebt_query *query,
		      struct memory_report *report, struct pebt_error *err);

#endif
