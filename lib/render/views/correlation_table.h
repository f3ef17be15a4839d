/* SPDX-License-Identifier: MIT */
/* The table of `pebt paths --by correlation`. */
#ifndef RENDER_VIEWS_CORRELATION_TABLE_H
#define RENDER_VIEWS_CORRELATION_TABLE_H

#include "program/blocks/branch_roles.h"
#include "render/views/view.h"

/* `function` may be NULL. The query must have run with `will_reread`. */
int correlation_table_show(const struct document *document, struct pebt_query *query,
			   const struct branch_roles *roles, const char *function,
			   struct pebt_error *err);

#endif
