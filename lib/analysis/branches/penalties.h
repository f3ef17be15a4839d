/* SPDX-License-Identifier: MIT */
/* Measures what a misprediction of each branch costs, from timed stacks. */
#ifndef ANALYSIS_BRANCHES_PENALTIES_H
#define ANALYSIS_BRANCHES_PENALTIES_H

#include "query/numbered_stacks.h"

/* Zeroed, it is empty. */
struct penalties {
	ARRAY(double) cycles; /* by branch; NAN where that is not known */

	struct pebt_query *query;
	struct stack_reader reader;
	ARRAY(bool) wanted;
	ARRAY(struct timings) timings; /* by branch */
};

/* It takes part in the second pass if any branch is both timed and mispredicted. */
int penalties_join(struct penalties *penalties, struct pebt_query *query, struct pebt_error *err);

/* After the run, fills `cycles`. */
int penalties_finish(struct penalties *penalties, struct pebt_error *err);

void penalties_free(struct penalties *penalties);

#endif
