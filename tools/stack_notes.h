/* SPDX-License-Identifier: MIT */
/* What the commands that count branch stacks have to tell about them. */
#ifndef TOOLS_STACK_NOTES_H
#define TOOLS_STACK_NOTES_H

#include "analysis/block_counts.h"
#include "query.h"

#define BRANCHES_HINT "`pebt record -b` gives them, with or without a PMU"

void note_attribution(const struct branch_counts *counts);

/* `advice` ends each note. */
void note_artefacts(const struct branch_counts *counts, const char *advice);
void note_range_faults(const struct range_totals *ranges);
void note_blocks(const struct block_counts *blocks);

/* `things` is what there are none of. Gives STATUS_FAILURE. */
int fail_without_branches(const struct query *query, const struct branch_counts *counts,
			  const char *things);

#endif
