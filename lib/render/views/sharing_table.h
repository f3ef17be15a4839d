/* SPDX-License-Identifier: MIT */
/* The table of `pebt mem --by sharing`. */
#ifndef RENDER_VIEWS_SHARING_TABLE_H
#define RENDER_VIEWS_SHARING_TABLE_H

#include "analysis/samples/sharing.h"
#include "render/views/view.h"
#include "table/document.h"

/* The report must have joined the query, which must have run. */
int sharing_table_show(const struct document *document, const struct pebt_query *query,
		       struct sharing_report *report, struct pebt_error *err);

#endif
