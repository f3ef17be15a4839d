/* SPDX-License-Identifier: MIT */
/*
 * The code between fragments: what advances the trail, and what finds the target of an indirect
 * branch. It works in the frame, which is RAX, RCX and RDX, with the flags kept in AX.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_LINKING_H
#define CAPTURE_STEP_TRANSLATOR_LINKING_H

#include "capture/step/translator/assembler.h"

/* RDX must be spilled already. `mark` describes the rest of the state. */
void put_spill_frame(struct assembler *as, struct mark mark);
void put_unspill_frame(struct assembler *as, struct mark mark);

/* Moves R11 on to the next entry, and leaves the flags alone. */
void put_trail_step(struct assembler *as);

/* Has the runtime flush the trail if that is full. */
void put_limit_check(struct assembler *as, struct mark mark, bool needs_flags);

/* What the cache starts with: the whole search for a target, for when the first try has failed. */
void put_shared_search(struct assembler *as);

/* For an indirect branch that has been taken: RDX is spilled, and holds its target. */
void put_target_search(struct assembler *as, uint32_t exit);

/*
 * The CPU predicts a return only to the instruction after a call. So this emits a real call that
 * jumps over a landing, and records the landing in the thread. Afterwards the stack is as it was,
 * and the mark `before` holds.
 */
void put_call_and_landing(struct assembler *as, uint64_t return_address, struct mark before);

/* For a return, in place of put_target_search(): a real `ret` to the call's landing. */
void put_return(struct assembler *as, uint32_t exit);

#endif
