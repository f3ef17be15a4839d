/* SPDX-License-Identifier: MIT */
/* Notes about the quality of branch stacks, shared by the views that count them. */
#ifndef RENDER_VIEWS_STACK_NOTES_H
#define RENDER_VIEWS_STACK_NOTES_H

#include "program/blocks/block_notes.h"
#include "program/program.h"
#include "render/views/view.h"

#define BRANCHES_HINT "`pebt record -b` gives them, with or without a PMU"

/*
 * Notes the flaws of program_blocks(), which cannot fail after this has given 0. If there are no
 * blocks, it explains that there are no `things`.
 */
int find_blocks(struct pebt_query *query, const char *things, struct pebt_error *err);

/* Explains why there are no `things`, such as "branches". Returns NOTHING_TO_SHOW. */
int explain_no_branches(const struct pebt_query *query, const char *things, struct pebt_error *err);

#endif
