/* SPDX-License-Identifier: MIT */
/* The table of `pebt blocks`. */
#ifndef RENDER_VIEWS_BLOCK_TABLE_H
#define RENDER_VIEWS_BLOCK_TABLE_H

#include "analysis/blocks/blocks.h"
#include "render/views/view.h"

/* In `request`, set the members above `ranges`, and zero the rest. */
int block_table_show(const struct document *document, const struct pebt_query *query,
		     struct block_report request, struct pebt_error *err);

#endif
