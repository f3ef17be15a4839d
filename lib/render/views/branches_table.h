/* SPDX-License-Identifier: MIT */
/* The table of `pebt branches`. */
#ifndef RENDER_VIEWS_BRANCHES_TABLE_H
#define RENDER_VIEWS_BRANCHES_TABLE_H

#include "analysis/branches/branches.h"
#include "render/views/view.h"

/* The query must have counted the branches; and their ranges, unless they are grouped. */
int branches_table_show(const struct document *document, struct pebt_query *query,
			struct branch_report report, struct pebt_error *err);

#endif
