/* SPDX-License-Identifier: MIT */
/* The table of `pebt hot`. */
#ifndef RENDER_VIEWS_HOT_TABLE_H
#define RENDER_VIEWS_HOT_TABLE_H

#include "analysis/samples/hot.h"
#include "render/views/view.h"

/* The report must have joined the query, which must have run. */
int hot_table_show(const struct document *document, const struct pebt_query *query,
		   struct hot_report *report, struct pebt_error *err);

/* The report must be ranked. */
void note_sampling_caveats(const struct hot_report *report, const struct notes *notes);

#endif
