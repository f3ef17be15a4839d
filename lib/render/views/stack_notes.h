/* SPDX-License-Identifier: MIT */
/* What the views that count branch stacks have to tell about them. */
#ifndef RENDER_VIEWS_STACK_NOTES_H
#define RENDER_VIEWS_STACK_NOTES_H

#include "analysis/blocks/block_counts.h"
#include "render/views/view.h"

#define BRANCHES_HINT "`pebt record -b` gives them, with or without a PMU"

void note_attribution(const struct notes *notes, const struct branch_counts *counts);

/* `advice` ends each note. */
void note_artefacts(const struct notes *notes, const struct branch_counts *counts,
		    const char *advice);
void note_range_faults(const struct notes *notes, const struct range_totals *ranges);
void note_blocks(const struct notes *notes, const struct block_counts *blocks);

/* `things` is what there are none of. Gives NOTHING_TO_SHOW. */
int explain_no_branches(const struct pebt_query *query, const char *things, struct pebt_error *err);

#endif
