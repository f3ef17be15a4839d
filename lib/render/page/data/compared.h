/* SPDX-License-Identifier: MIT */
/* What lets the viewer match one build of a comparison with the other. */
#ifndef RENDER_PAGE_DATA_COMPARED_H
#define RENDER_PAGE_DATA_COMPARED_H

#include "compare/comparison.h"
#include "table/table.h"

/* Zeroed, the page has no comparison. */
struct compared_side {
	struct comparison *comparison;
	enum side side;
	struct key_table *shapes; /* both sides share it */
};

/* Adds the columns of the names by which `diff` knows a function. False when memory runs out. */
bool compared_name_columns(struct result_table *table, struct compared_side compared,
			   const struct symbolized *start, bool was_seen);

/* A number that is the same for instructions that differ only in addresses. KEY_NONE without
 * memory. */
uint32_t compared_shape(struct compared_side compared, struct dso *dso, struct span instruction);

/* What a count in each region weighs, in the whole and in each benchmark. */
void compared_weights_put(struct json *json, struct compared_side compared);

#endif
