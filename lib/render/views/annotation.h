/* SPDX-License-Identifier: MIT */
/* Functions' instructions, beside their counts. */
#ifndef RENDER_VIEWS_ANNOTATION_H
#define RENDER_VIEWS_ANNOTATION_H

#include "analysis/blocks/listings.h"
#include "table/document.h"

/* False when memory runs out. */
bool annotation_show(const struct document *document, const struct block_counts *counts,
		     const listing_list *listings);

#endif
