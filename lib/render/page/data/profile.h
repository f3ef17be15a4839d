/* SPDX-License-Identifier: MIT */
/* All that a page holds of one build's traces. */
#ifndef RENDER_PAGE_DATA_PROFILE_H
#define RENDER_PAGE_DATA_PROFILE_H

#include "query/query.h"
#include "render/page/data/sources.h"

struct profile_options {
	size_t top; /* the most rows in a table; 0 for all */
	bool has_all_code;
	bool omits_source;
};

struct profile;

/* Adds its analyses to a query that has yet to run. Close it before the query, also on failure. */
int profile_open(struct pebt_query *query, struct profile **profile, struct pebt_error *err);

/* After the query has run. Returns as a view does. */
int profile_put(struct profile *profile, struct parts *parts, struct profile_options options,
		struct page_sources *sources, struct pebt_error *err);

void profile_close(struct profile *profile);

#endif
