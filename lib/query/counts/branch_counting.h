/* SPDX-License-Identifier: MIT */
/* Adds up the counts of the batches of a pass. It needs no binaries. */
#ifndef QUERY_COUNTS_BRANCH_COUNTING_H
#define QUERY_COUNTS_BRANCH_COUNTING_H

#include "query/counts/branch_counts.h"
#include "query/pass/pass.h"

/* For each chunk of a pass whose decoding has the options of `counts`. */
int branch_counting_take(struct branch_counts *counts, const struct inputs *inputs,
			 const struct scan_item *item, struct pebt_error *err);

/* After the last. It settles the identities. */
int branch_counting_finish(struct branch_counts *counts, struct pebt_error *err);

/* A whole pass that only counts. */
int branch_counting_run(struct branch_counts *counts, struct inputs *inputs,
			struct pebt_error *err);

#endif
