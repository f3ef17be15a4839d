/* SPDX-License-Identifier: MIT */
/* The code between fragments: what counts a taken branch, and what finds the target of an indirect
 * one. */
#ifndef STEP_TRANSLATOR_LINKING_H
#define STEP_TRANSLATOR_LINKING_H

#include "capture/step/translator/assembler.h"

/*
 * Puts the entrance that a request wants, and sets the translation's `entrance`. It leads to a
 * known fragment, or else falls through to a place at which one can start.
 */
void put_entrance(struct assembler *as, const struct translation_request *request,
		  bool needs_flags);

/* Puts RCX and RAX aside, and the flags into AX. `mark` says what else holds. */
void put_spill_frame(struct assembler *as, struct mark mark);

/* Takes back those, and RDX. */
void put_unspill_frame(struct assembler *as, struct mark mark, bool needs_flags);

/* For an indirect branch that has been taken: RDX is spilled, and holds its target. */
void put_target_search(struct assembler *as, uint32_t exit, bool is_unrecorded);

/*
 * A CPU foresees a return only to the place after its call. So a call really calls, over a landing,
 * and notes that landing in the thread. This leaves the stack as it was, and `before` holding.
 */
void put_call_and_landing(struct assembler *as, uint64_t return_address, struct mark before,
			  bool is_unrecorded);

/* In place of the search, for a return: it really returns, to that landing. */
void put_return(struct assembler *as, uint32_t exit, bool is_unrecorded);

/* Adds 1 to a counter, by way of RCX, and leaves the flags alone. */
void put_quiet_count(struct assembler *as, uint32_t counter);

#endif
