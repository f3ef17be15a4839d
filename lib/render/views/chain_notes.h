/* SPDX-License-Identifier: MIT */
/* What a reader of sampled stacks should know about their gaps. */
#ifndef RENDER_VIEWS_CHAIN_NOTES_H
#define RENDER_VIEWS_CHAIN_NOTES_H

#include "base/notes.h"
#include "program/stacks/sampled_stacks.h"

/* Says if no sample has callers, or if some chains were cut short. */
void note_missing_callers(const struct notes *notes, const struct sampled_stacks *stacks);

/* Says how to get names, if over 1% of the samples are in generated code that has none. */
void note_unnamed_generated_code(const struct notes *notes, const struct sampled_stacks *stacks);

#endif
