/* SPDX-License-Identifier: MIT */
/* What the commands that count branch stacks have to tell about them. */
#ifndef TOOLS_STACK_NOTES_H
#define TOOLS_STACK_NOTES_H

#include "analysis/branch_counts.h"
#include "query.h"

void note_attribution(const struct branch_counts *counts);

/* `things` is what there are none of. Gives STATUS_FAILURE. */
int fail_without_branches(const struct query *query, const struct branch_counts *counts,
			  const char *things);

#endif
