/* SPDX-License-Identifier: MIT */
/* The table of `pebt latency`. */
#ifndef RENDER_VIEWS_LATENCY_TABLE_H
#define RENDER_VIEWS_LATENCY_TABLE_H

#include "render/views/view.h"

struct latency_request {
	const char *function;  /* NULL for all */
	const char *from, *to; /* both, or neither */
};

/* The query must have counted its ranges, with `will_reread`. */
int latency_table_show(const struct document *document, struct pebt_query *query,
		       struct latency_request request, struct pebt_error *err);

#endif
