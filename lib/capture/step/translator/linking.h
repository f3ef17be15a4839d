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

/* Lets the follower see which frames a call, a return or an indirect jump leaves. */
void put_stack_pointer(struct assembler *as);

/* What the cache starts with: the code that all indirect branches share. It is a whole parcel. */
void put_routines(struct assembler *as);

/*
 * Both go on from an indirect branch that has been taken: RDX is spilled and holds its target, and
 * the thread has the number of its exit.
 */
void put_target_search(struct assembler *as);
void put_return(struct assembler *as);

/*
 * The CPU predicts a return only to the instruction after a call. So a translated call is a real
 * one, which leads to a stub, and is followed by its landing. This gives the offset of its
 * distance.
 */
uint32_t put_call_and_landing(struct assembler *as, uint64_t return_address);

/* Where the thread has the landing of the latest call with the low bits of this return address. */
struct operand landing_slot(uint64_t return_address);

/* Pushes it. Gives the offset of the distance to a literal that must follow, or 0. */
uint32_t put_return_address(struct assembler *as, uint64_t return_address);

/*
 * The stub notes the landing in the thread, and puts the program's own return address in its place.
 * It gives the offset of the distance to a literal that must follow, or 0.
 */
uint32_t put_call_stub(struct assembler *as, uint64_t return_address, struct mark before);

#endif
