/* SPDX-License-Identifier: MIT */
/* Measures what a misprediction of each branch costs, from timed stacks. */
#ifndef ANALYSIS_BRANCHES_PENALTIES_H
#define ANALYSIS_BRANCHES_PENALTIES_H

#include "query/query.h"

/* In cycles, by branch; NAN where that is not known. */
typedef ARRAY(double) penalty_list;

/* Reads the stacks again, if any are both timed and mispredicted. */
int penalties_measure(struct pebt_query *query, penalty_list *penalties, struct pebt_error *err);

#endif
