/* SPDX-License-Identifier: MIT */
/*
 * Counts the ranges of a branch-by-branch trace, such as BTS gives. There a range runs from one
 * sample of a thread to that thread's next sample.
 */
#ifndef QUERY_COUNTS_BRANCH_TRACE_H
#define QUERY_COUNTS_BRANCH_TRACE_H

#include "query/counts/branch_counts.h"

/*
 * Counts the ranges between the samples of one event. The batch's stacks must be decoded, and
 * `counts->branch_numbers` set for this batch. False when memory runs out.
 */
bool branch_trace_join(struct branch_counts *counts, const struct batch *batch, uint32_t event);

#endif
