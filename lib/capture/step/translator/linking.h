/* SPDX-License-Identifier: MIT */
/*
 * The code between fragments: what counts a taken branch, and what finds the target of an indirect
 * one.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_LINKING_H
#define CAPTURE_STEP_TRANSLATOR_LINKING_H

#include "capture/step/translator/assembler.h"

/*
 * Emits the entrance that a request asks for, and sets the translation's `entrance`. It jumps to
 * the known fragment, or else falls through to a place at which a new one can start.
 */
void put_entrance(struct assembler *as, const struct translation_request *request,
		  bool needs_flags);

/* Spills RCX and RAX, and saves the flags in AX. `mark` describes the rest of the state. */
void put_spill_frame(struct assembler *as, struct mark mark);

/* Restores RAX, RCX and RDX, and the flags if `needs_flags`. */
void put_unspill_frame(struct assembler *as, struct mark mark, bool needs_flags);

/* For an indirect branch that has been taken: RDX is spilled, and holds its target. */
void put_target_search(struct assembler *as, uint32_t exit, bool is_unrecorded);

/*
 * The CPU predicts a return only to the instruction after a call. So this emits a real call that
 * jumps over a landing, and records the landing in the thread. Afterwards the stack is as it was,
 * and the mark `before` holds.
 */
void put_call_and_landing(struct assembler *as, uint64_t return_address, struct mark before,
			  bool is_unrecorded);

/* For a return, in place of put_target_search(): a real `ret` to the call's landing. */
void put_return(struct assembler *as, uint32_t exit, bool is_unrecorded);

/* Adds 1 to a counter, by way of RCX, and leaves the flags alone. */
void put_quiet_count(struct assembler *as, uint32_t counter);

#endif
