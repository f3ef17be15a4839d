/* SPDX-License-Identifier: MIT */
/* Notes about the gaps in call chains and in branch stacks, shared by the views that use them. */
#ifndef RENDER_VIEWS_STACK_NOTES_H
#define RENDER_VIEWS_STACK_NOTES_H

#include "base/notes.h"
#include "program/blocks/block_notes.h"
#include "program/program.h"
#include "program/stacks/sampled_stacks.h"
#include "render/views/view.h"

/* Says if no sample has callers, or if some chains were cut short. */
void note_missing_callers(const struct notes *notes, const struct sampled_stacks *stacks);

/* Says how to get names, if over 1% of the samples are in generated code that has none. */
void note_unnamed_generated_code(const struct notes *notes, const struct sampled_stacks *stacks);

#define BRANCHES_HINT "`pebt record -b` gives them, with or without a PMU"

/*
 * Notes the flaws of program_blocks(), which cannot fail after this has given 0. If there are no
 * blocks, it explains that there are no `things`.
 */
int find_blocks(struct pebt_query *query, const char *things, struct pebt_error *err);

/* Explains why there are no `things`, such as "branches". Returns NOTHING_TO_SHOW. */
int explain_no_branches(const struct pebt_query *query, const char *things, struct pebt_error *err);

#endif
