/* SPDX-License-Identifier: MIT */
/* The cache lines or pages of code that ran, by the instructions that were run from each. */
#ifndef ANALYSIS_BLOCKS_FOOTPRINT_H
#define ANALYSIS_BLOCKS_FOOTPRINT_H

#include "analysis/ranking.h"
#include "program/blocks/block_counts.h"

struct code_unit {
	const struct counted_blocks *first; /* of the blocks that lie in it */
	uint64_t address;
	uint64_t bytes;      /* that ran */
	struct tally tally;  /* of the instructions that start in it */
	uint64_t cumulative; /* its weight, and that of all that rank before it */
};

/* Set `blocks` and `unit_size`, which is a power of two, and zero the rest. */
struct footprint {
	const struct block_counts *blocks;
	uint64_t unit_size;

	ARRAY(struct code_unit) units;
	ranking_list rankings; /* of all the units */
};

/* False when memory runs out. */
bool footprint_make(struct footprint *footprint);

/* The fewest units that hold so much of an event's instructions. */
size_t footprint_holding(const struct footprint *footprint, const struct ranking *ranking,
			 double share);

void footprint_free(struct footprint *footprint);

#endif
