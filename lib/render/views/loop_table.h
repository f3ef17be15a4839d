/* SPDX-License-Identifier: MIT */
/* The table of `pebt loops`. */
#ifndef RENDER_VIEWS_LOOP_TABLE_H
#define RENDER_VIEWS_LOOP_TABLE_H

#include "program/loops/loops.h"
#include "program/stacks/sampled_stacks.h"
#include "render/views/view.h"
#include "table/table.h"

/* The columns that the page has too. */
void loop_measure_columns(struct result_table *table, const struct loop *loop);

/* `function` may be NULL. The query must have run with `will_reread`. */
int loop_table_show(const struct document *document, struct pebt_query *query,
		    struct sampled_stacks *stacks, const char *function, struct pebt_error *err);

/* Notes how much code has no loops for want of its files. If all, it gives NOTHING_TO_SHOW. */
int check_opaque_code(const struct pebt_query *query, const struct loops *loops, const char *things,
		      struct pebt_error *err);

#endif
