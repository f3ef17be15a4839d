/* SPDX-License-Identifier: MIT */
/* Functions' instructions, beside their counts. */
#ifndef RENDER_VIEWS_ANNOTATION_H
#define RENDER_VIEWS_ANNOTATION_H

#include "analysis/blocks/listings.h"
#include "render/text/document.h"
#include "render/text/table.h"

/* False when memory runs out. */
bool annotation_show(const struct document *document, const struct block_counts *counts,
		     const listing_list *listings);

/* A row of a listing in CSV or JSON. */
struct annotated_instruction {
	const struct pebt_event *event;
	uint64_t count, weight;
	const uint64_t *block; /* NULL if it has samples, and not runs */
	struct symbolized where;
	const char *text;
	struct tally taken;
	uint64_t chances; /* the weight of the times that it could be taken, if it is conditional */
};

extern const struct table_column annotation_data_columns[];

void annotation_add_data(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct annotated_instruction *instruction);

#endif
