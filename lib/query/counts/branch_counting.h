/* SPDX-License-Identifier: MIT */
/* Adds up the branch counts of each batch in a pass over the inputs. It needs no binaries. */
#ifndef QUERY_COUNTS_BRANCH_COUNTING_H
#define QUERY_COUNTS_BRANCH_COUNTING_H

#include "query/counts/branch_counts.h"
#include "query/pass/pass.h"

/* Call for each batch of a pass whose `decoding.counting` includes `counts->options`. */
int branch_counting_take(struct branch_counts *counts, const struct inputs *inputs,
			 const struct scan_item *item, struct pebt_error *err);

/* Call after the last chunk. It settles the identities, and merges the counts of equal objects. */
int branch_counting_finish(struct branch_counts *counts, struct pebt_error *err);

#endif
