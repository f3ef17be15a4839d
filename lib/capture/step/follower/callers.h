/* SPDX-License-Identifier: MIT */
/*
 * Knows on whose behalf a thread runs, from its calls, returns, jumps between functions, signals
 * and changes of stack. ESP tells which frames were left with no return. A tail call is a call: the
 * function that made it stays among the callers.
 */
#ifndef CAPTURE_STEP_FOLLOWER_CALLERS_H
#define CAPTURE_STEP_FOLLOWER_CALLERS_H

#include "capture/step/follower/frames.h"

typedef ARRAY(struct code_address) address_list;

/* An edge that is a transfer, at one of some entries of a trail. */
struct timed_transfer {
	const struct edge *edge;
	uint32_t instructions; /* since the first of those, and with its own */
	uint32_t entry;
};

static inline void callers_charge(struct callers *callers, int64_t instructions)
{
	callers->charge->instructions += instructions;
}

/* Stops after a transfer that enters or leaves a region. Returns how many it took. */
size_t callers_take(struct callers *callers, const struct trail_entry *entries,
		    const struct timed_transfer *transfers, size_t count);

/*
 * For code that no branch has led to: a thread's first, a handler, or where one returns to. The
 * site is in the function that ran before.
 */
void callers_begin(struct callers *callers, struct transfer transfer, uint32_t esp);

/* `goroutine` counts only if it is Go's scheduler that changes the stack. */
void callers_switch(struct callers *callers, uint32_t old_esp, uint32_t new_esp,
		    uint32_t goroutine);
void callers_take_signal(struct callers *callers, uint32_t site, uint32_t esp);
void callers_return_from_signal(struct callers *callers);

/* The thread's region, which a thread or program that it starts has too. */
struct base callers_bequest(const struct callers *callers);

/* For the child of a fork. */
void callers_copy_stack(struct callers *callers, const struct callers *parent);

/* Puts the thread into another region, whichever stack it runs on. */
void callers_rebase(struct callers *callers, struct base base);

/* Appends the return addresses, innermost first. False if there are more than it gives. */
bool callers_list(const struct callers *callers, size_t most, address_list *sites);

void callers_free(struct callers *callers);

#endif
