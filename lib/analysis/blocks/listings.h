/* SPDX-License-Identifier: MIT */
/* Whole functions, with the code that never ran, for disassembly and for control-flow graphs. */
#ifndef ANALYSIS_BLOCKS_LISTINGS_H
#define ANALYSIS_BLOCKS_LISTINGS_H

#include "program/blocks/block_counts.h"

/* One function under one kind of event. */
struct listing {
	struct symbolized start;
	uint32_t event_kind;
	counted_blocks_list blocks; /* by address; none if it has samples instead */
	sort_list ips;              /* by address; each value is a number among the counted IPs */
	struct tally total;         /* of those */
	uint64_t heaviest;          /* the greatest weight of any block or IP */
};

typedef ARRAY(struct listing) listing_list;

/*
 * Lists the functions that ran and have this name, mangled or not, with or without parameters; or
 * that hold this "0x" address. False when memory runs out.
 */
bool listings_find(const struct block_counts *counts, const char *name, listing_list *listings);

/* The same by the counted IPs, for inputs that have no ranges. */
bool listings_find_sampled(const struct block_counts *counts, const char *name,
			   listing_list *listings);

/* Lists the heaviest function under the first kind of event that has any blocks. */
bool listings_find_heaviest(const struct block_counts *counts, listing_list *listings);

void listings_free(listing_list *listings);

#endif
