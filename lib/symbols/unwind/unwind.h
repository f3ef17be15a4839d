/* SPDX-License-Identifier: MIT */
/* Turns a sample's registers and copy of its stack into a call chain. */
#ifndef SYMBOLS_UNWIND_UNWIND_H
#define SYMBOLS_UNWIND_UNWIND_H

#include "model/address_space.h"
#include "model/draft.h"
#include "symbols/unwind/chain_gaps.h"
#include "symbols/unwind/frame_rules.h"

/* ax to ip, and r8 to r15: those that CFI can refer to. */
#define UNWINDING_REGISTERS 0xff01ffU

/* Whether stacks from a machine with this architecture, as `uname -m` gives it, can be unwound. */
bool unwind_supports(const char *architecture);

/* Whether the draft has what unwind() needs. */
bool unwind_is_possible(const struct sample_draft *draft);

/*
 * Replaces the user part of the draft's chain, and removes its user registers. The chain ends in
 * PEBT_CHAIN_CUT unless it reaches the outermost frame, and has PEBT_CHAIN_GUESS wherever a caller
 * may have been skipped. Both are counted in `gaps`. `space` may be NULL. False when memory runs
 * out.
 */
bool unwind(struct frame_rules *rules, const struct address_space *space,
	    struct sample_draft *draft, struct chain_gaps *gaps);

#endif
