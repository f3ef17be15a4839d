/* SPDX-License-Identifier: MIT */
/* How often the source of each branch was reached, and where it went. It needs no code. */
#ifndef ANALYSIS_OUTCOMES_H
#define ANALYSIS_OUTCOMES_H

#include "analysis/branch_table.h"

/* All but `targets` are weights. */
struct outcome {
	uint64_t reached,
		taken;        /* by the ranges that hold the source, and by those that end there */
	uint64_t all_targets; /* of every branch from the source */
	uint32_t targets;
};

typedef ARRAY(struct outcome) outcome_list;

/* Gives one for each branch. False when memory runs out. */
bool outcomes_find(const struct branch_table *table, outcome_list *outcomes);

#endif
