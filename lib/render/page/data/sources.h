/* SPDX-License-Identifier: MIT */
/* The text of the source lines that a page's code comes from, with a few around each. */
#ifndef RENDER_PAGE_DATA_SOURCES_H
#define RENDER_PAGE_DATA_SOURCES_H

#include "render/page/data/parts.h"
#include "render/page/data/places.h"

/* What a page has of source so far. Zeroed, it has none. */
struct page_sources {
	size_t quoted; /* files */
	bool has_new_side;
	struct string_table new_files; /* their paths, and their names alone */
	struct key_table new_builds;
};

/*
 * Writes a part for each file that is at hand. Call after the last frame is added: for the new side
 * first, and then for a comparison's base.
 */
void sources_put(struct parts *parts, const struct places *places, struct page_sources *sources);

void page_sources_free(struct page_sources *sources);

#endif
