/* SPDX-License-Identifier: MIT */
/* The table of `pebt paths`. */
#ifndef RENDER_VIEWS_PATH_TABLE_H
#define RENDER_VIEWS_PATH_TABLE_H

#include "program/loops/loops.h"
#include "render/views/view.h"

/* `function` may be NULL. The query must have run with `will_reread`. */

int path_table_show(const struct document *document, struct pebt_query *query,
		    const struct loops *loops, const char *function, struct pebt_error *err);

#endif
