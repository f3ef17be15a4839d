/* SPDX-License-Identifier: MIT */
/* The text of the source lines that a page's code comes from, with a few around each. */
#ifndef RENDER_PAGE_DATA_SOURCES_H
#define RENDER_PAGE_DATA_SOURCES_H

#include "render/page/data/parts.h"
#include "render/page/data/places.h"

/* Writes a part for each file that is at hand, and gives their number. Call after the last frame is
 * added. */
size_t sources_put(struct parts *parts, const struct places *places);

#endif
