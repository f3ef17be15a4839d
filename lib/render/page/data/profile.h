/* SPDX-License-Identifier: MIT */
/* All that a page holds of one build's traces, from one pass over them. */
#ifndef RENDER_PAGE_DATA_PROFILE_H
#define RENDER_PAGE_DATA_PROFILE_H

#include "query/query.h"
#include "render/page/data/sources.h"

struct profile_options {
	size_t top; /* the most rows in a table; 0 for all */
	bool has_all_code;
	bool omits_source;
};

/* Runs the query. Returns as a view does. */
int profile_put(struct parts *parts, struct pebt_query *query, struct profile_options options,
		struct page_sources *sources, struct pebt_error *err);

#endif
