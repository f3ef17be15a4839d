/* SPDX-License-Identifier: MIT */
/* One HTML page of all the views, which needs no network. */
#ifndef RENDER_PAGE_PAGE_H
#define RENDER_PAGE_PAGE_H

#include "compare/comparison.h"
#include "render/views/view.h"

struct page_request {
	struct pebt_query *query;            /* not yet run; page_show() runs it */
	const struct comparison *comparison; /* may be NULL */
	bool comparison_is_damaged;
	size_t top;
};

int page_show(struct buffer *out, const struct page_request *request, struct pebt_error *err);

#endif
