/* SPDX-License-Identifier: MIT */
/* Distinct ranges, with their tallies and the histograms of their cycles. Zeroed, it is empty. */
#ifndef QUERY_COUNTS_RANGE_TABLE_H
#define QUERY_COUNTS_RANGE_TABLE_H

#include "base/histograms.h"
#include "base/key_table.h"
#include "format/read/batch_counts.h"

struct range {
	uint64_t start;  /* an offset in the object of the branch's source */
	uint32_t branch; /* the branch that ends the range, by its number in a branch table */
	/*
	 * The number of the preceding branch plus 1; 0 without `with_origins`, or for
	 * an artefact.
	 */
	unsigned origin : 31;
	bool resumes : 1; /* it starts at a return from the kernel */
	struct tally tally;
};

struct range_table {
	struct key_table keys;
	ARRAY(struct range) ranges;
	struct histograms cycles;
};

/*
 * Adds the ranges of one batch. `bins` holds their histogram bins, one range after another.
 * `branch_numbers` maps the batch's branches to their numbers in the branch table. False when
 * memory runs out.
 */
bool range_table_add(struct range_table *table, const struct range_tally *ranges, size_t count,
		     const struct buffer *bins, const uint32_t *branch_numbers);

void range_table_free(struct range_table *table);

#endif
