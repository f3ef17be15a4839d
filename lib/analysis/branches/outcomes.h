/* SPDX-License-Identifier: MIT */
/* How often the source of a branch was reached, and where it went. */
#ifndef ANALYSIS_BRANCHES_OUTCOMES_H
#define ANALYSIS_BRANCHES_OUTCOMES_H

#include "analysis/blocks/block_counts.h"
#include "analysis/ranking.h"

/* All but `targets` are weights. */
struct outcome {
	uint64_t reached, taken; /* those of the block that it ends, as `blocks` has them */
	uint64_t all_targets;    /* of every branch from the source */
	uint32_t targets;
};

struct source_outcome {
	uint64_t area, offset; /* the first is the event and the object */
	struct outcome outcome;
};

typedef ARRAY(struct source_outcome) outcome_list;

/*
 * For the sources of those of `ranked` that are in the rankings. The counts must have their ranges.
 * False when memory runs out.
 */
bool outcomes_find(const struct branch_counts *counts, struct symbolizer *symbolizer,
		   const struct branch_table *ranked, const ranking_list *rankings,
		   outcome_list *outcomes);

/* For one of those branches. */
struct outcome outcome_of(const outcome_list *outcomes, struct branch branch);

#endif
