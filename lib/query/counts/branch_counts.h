/* SPDX-License-Identifier: MIT */
/* Every distinct branch and range of the inputs, counted for each kind of event. */
#ifndef QUERY_COUNTS_BRANCH_COUNTS_H
#define QUERY_COUNTS_BRANCH_COUNTS_H

#include "query/counts/branch_table.h"
#include "query/counts/range_table.h"
#include "query/naming/identity.h"

struct kind_totals {
	uint64_t samples, entries, period_sum;
	bool has_periods;
	struct range_totals ranges;
};

/* Where each thread of a branch-by-branch trace went last. */
struct thread_ends {
	struct key_table threads;
	u32_array branches; /* a number plus 1, or 0 if it is not known */
};

/* Set the first two, and zero the rest. */
struct branch_counts {
	struct counting_options options;
	struct identities *identities;

	struct branch_table branches;
	struct range_table ranges; /* a range may be there more than once */
	struct branch_table ips;   /* each as a branch that goes nowhere */
	ARRAY(struct kind_totals) kinds;
	uint64_t samples, lost;
	uint64_t artefacts[ARTEFACT_COUNT];
	bool uses_attributed; /* some mapping was taken to be a file's text */

	u32_array branch_numbers; /* by branch of the batch at hand; KEY_NONE for one that is not
				     counted */
	struct thread_ends thread_ends;
	uint64_t gaps; /* as the inputs had them at the last chunk */
};

void branch_counts_free(struct branch_counts *counts);

#endif
