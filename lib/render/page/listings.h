/* SPDX-License-Identifier: MIT */
/* The hottest functions, each with its code. */
#ifndef RENDER_PAGE_LISTINGS_H
#define RENDER_PAGE_LISTINGS_H

#include "render/views/view.h"

/*
 * Adds the functions to `document->listed_functions`. The query must have counted ranges and their
 * cycles.
 */
int listings_show(const struct document *document, struct pebt_query *query,
		  struct pebt_error *err);

#endif
