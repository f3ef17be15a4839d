/* SPDX-License-Identifier: MIT */
/* The tables of `pebt blocks --by cache-line` and `--by page`. */
#ifndef RENDER_VIEWS_FOOTPRINT_TABLE_H
#define RENDER_VIEWS_FOOTPRINT_TABLE_H

#include "render/views/view.h"

enum {
	CODE_PAGE_SIZE = 4096
};

/* The query must have blocks. `unit_size` is CACHE_LINE_SIZE or CODE_PAGE_SIZE. */
int footprint_table_show(const struct document *document, struct pebt_query *query,
			 uint64_t unit_size, struct pebt_error *err);

#endif
