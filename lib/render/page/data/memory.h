/* SPDX-License-Identifier: MIT */
/* A page's memory tables: those of `pebt mem`, in each grouping. */
#ifndef RENDER_PAGE_DATA_MEMORY_H
#define RENDER_PAGE_DATA_MEMORY_H

#include "analysis/samples/memory.h"
#include "analysis/samples/sharing.h"
#include "render/page/data/parts.h"

enum {
	PAGE_MEMORY_TABLES = MEMORY_BY_FIELD + 1
};

/* Zeroed, it is ready to join. */
struct page_memory {
	struct memory_report reports[PAGE_MEMORY_TABLES]; /* by grouping */
	struct sharing_report sharing;
};

/* It must not move afterwards. */
int page_memory_join(struct page_memory *memory, struct pebt_query *query, struct pebt_error *err);

/* Writes a part for each table that has rows. `top` is 0 for the usual number of them. */
int page_memory_put(struct page_memory *memory, struct parts *parts, const struct pebt_query *query,
		    size_t top, struct pebt_error *err);

void page_memory_free(struct page_memory *memory);

#endif
