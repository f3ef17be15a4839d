/* SPDX-License-Identifier: MIT */
/* The views of `pebt blocks`. They give false when memory runs out. */
#ifndef TOOLS_BLOCKS_H
#define TOOLS_BLOCKS_H

#include "analysis/blocks.h"
#include "analysis/listings.h"
#include "query.h"

/* Gives the exit status. */
int blocks_print_table(const struct query *query, struct block_counts *counts);
bool blocks_print_annotated(const struct query *query, const struct block_counts *counts,
			    const listing_list *listings);
bool blocks_print_dot(const struct block_counts *counts, const listing_list *listings);

#endif
