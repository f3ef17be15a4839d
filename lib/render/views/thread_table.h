/* SPDX-License-Identifier: MIT */
/* The table of `pebt hot --by thread` and `--by process`. */
#ifndef RENDER_VIEWS_THREAD_TABLE_H
#define RENDER_VIEWS_THREAD_TABLE_H

#include "analysis/samples/threads.h"
#include "table/document.h"

/* The report must have joined the query, which must have run. */
int thread_table_show(const struct document *document, const struct pebt_query *query,
		      struct thread_report *report, struct pebt_error *err);

#endif
