/* SPDX-License-Identifier: MIT */
/* How often the source of a branch was reached, and where it went. */
#ifndef ANALYSIS_BRANCHES_OUTCOMES_H
#define ANALYSIS_BRANCHES_OUTCOMES_H

#include "analysis/ranking.h"
#include "program/blocks/block_counts.h"

/* All but `targets` are weights. */
struct outcome {
	uint64_t reached, taken; /* of the block that the branch ends, as `pebt blocks` shows */
	uint64_t all_targets;    /* of every branch from the source */
	uint32_t targets;
};

struct source_outcome {
	uint64_t area, offset; /* `area` packs the event kind and the location_space() */
	struct outcome outcome;
};

typedef ARRAY(struct source_outcome) outcome_list;

/*
 * Finds the outcome at the source of each branch of `ranked` that made it into the rankings. The
 * counts must include ranges. False when memory runs out.
 */
bool outcomes_find(const struct branch_counts *counts, struct symbolizer *symbolizer,
		   const struct branch_table *ranked, const ranking_list *rankings,
		   outcome_list *outcomes);

/* The branch must be one that outcomes_find() has covered. */
struct outcome outcome_of(const outcome_list *outcomes, struct branch branch);

#endif
