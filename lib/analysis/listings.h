/* SPDX-License-Identifier: MIT */
/* Whole functions, with the blocks that never ran, for disassembly and for control-flow graphs. */
#ifndef ANALYSIS_LISTINGS_H
#define ANALYSIS_LISTINGS_H

#include "analysis/block_counts.h"

/* One function under one kind of event. */
struct listing {
	struct site start;
	stretch_list blocks;       /* by address; there is at least one */
	uint64_t weight, heaviest; /* of all its blocks, and of one */
};

typedef ARRAY(struct listing) listing_list;

/*
 * Lists the functions that ran and have this name, mangled or not, with or without parameters; or
 * that hold this "0x" address. For NULL it is the heaviest. False when memory runs out.
 */
bool listings_find(const struct block_counts *counts, const char *name, listing_list *listings);

void listings_free(listing_list *listings);

#endif
