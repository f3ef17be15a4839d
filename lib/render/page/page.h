/* SPDX-License-Identifier: MIT */
/* One HTML file that needs no network: the viewer, and the data that it draws. */
#ifndef RENDER_PAGE_PAGE_H
#define RENDER_PAGE_PAGE_H

#include "compare/history.h"
#include "render/page/data/contents.h"

/* The queries have not yet run; page_show() runs them. */
struct page_request {
	struct pebt_query *query;
	struct comparison *comparison; /* whose new side is that query; or NULL */
	const struct history *history; /* or NULL */
	struct profile_options options;
};

/* Returns as a view does. Sets `sources` to the number of source files that the page quotes. */
int page_show(struct buffer *out, const struct page_request *request, size_t *sources,
	      struct pebt_error *err);

#endif
