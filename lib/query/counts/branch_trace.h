/* SPDX-License-Identifier: MIT */
/*
 * In a branch-by-branch trace, as BTS gives, ranges run from each sample of a thread to its next.
 */
#ifndef QUERY_COUNTS_BRANCH_TRACE_H
#define QUERY_COUNTS_BRANCH_TRACE_H

#include "query/counts/branch_counts.h"

/*
 * Counts those ranges for one event of a walked batch, with `branch_numbers` set for it. False
 * when memory runs out.
 */
bool branch_trace_join(struct branch_counts *counts, const struct batch *batch, uint32_t event);

/* Says that branches may be missing here, so that no range is made across the gap. */
void branch_trace_break(struct branch_counts *counts);

#endif
