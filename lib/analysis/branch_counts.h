/* SPDX-License-Identifier: MIT */
/*
 * Counts every distinct branch and range of the inputs, for each kind of event. It needs no
 * binaries.
 */
#ifndef ANALYSIS_BRANCH_COUNTS_H
#define ANALYSIS_BRANCH_COUNTS_H

#include "analysis/branch_table.h"
#include "analysis/identity.h"
#include "analysis/range_table.h"
#include "import/inputs.h"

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

/* Set `options`, and zero the rest. */
struct branch_counts {
	struct counting_options options;
	struct identities identities;

	struct branch_table branches;
	struct range_table ranges; /* a range may be there more than once */
	struct branch_table ips;   /* each as a branch that goes nowhere */
	ARRAY(struct kind_totals) kinds;
	uint64_t samples, lost;
	uint64_t artefacts[ARTEFACT_COUNT];
	bool uses_attributed; /* some mapping was taken to be a file's text */

	u32_array branch_numbers; /* by node of the batch at hand; KEY_NONE for one that is not
				     counted */
	struct thread_ends thread_ends;
};

/* Reads all of `inputs`, which must outlive the counts. */
int branch_counts_read(struct branch_counts *counts, struct inputs *inputs, struct pebt_error *err);

void branch_counts_free(struct branch_counts *counts);

#endif
