/* SPDX-License-Identifier: MIT */
/* The tables of `pebt calls`. */
#ifndef RENDER_VIEWS_CALLS_TABLE_H
#define RENDER_VIEWS_CALLS_TABLE_H

#include "analysis/calls.h"
#include "table/document.h"

enum call_source {
	CALLS_BY_BEST,
	CALLS_BY_CHAINS,
	CALLS_BY_BRANCHES
};

struct calls_request {
	const char *function; /* NULL for all */
	enum call_source source;
	struct sampled_stacks *stacks; /* which joined the query, unless the source is branches */
};

/* The query must have run, and have counted its branches unless the source is chains. */
int calls_table_show(const struct document *document, struct pebt_query *query,
		     struct calls_request request, struct pebt_error *err);

#endif
