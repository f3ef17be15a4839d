/* SPDX-License-Identifier: MIT */
/*
 * Knows on whose behalf a thread runs, from its calls, returns, jumps between functions, signals
 * and changes of stack. ESP tells which frames were left with no return. A tail call is a call: the
 * function that made it stays among the callers.
 *
 * Recursion is folded. A function that is on the stack already still gets a context, but a run of
 * such calls does not nest: they and their callees all go under the last new function, with a fold
 * in between. So a context's path has just the functions that the real stack has, and inclusive
 * costs are true.
 */
#ifndef CAPTURE_STEP_FOLLOWER_CALLERS_H
#define CAPTURE_STEP_FOLLOWER_CALLERS_H

#include "capture/step/follower/edges.h"
#include "capture/step/follower/regions.h"
#include "capture/step/follower/shadows.h"

typedef ARRAY(struct code_address) address_list;

/* An edge that is a transfer, at one of some entries of a trail. */
struct timed_transfer {
	const struct edge *edge;
	uint32_t instructions; /* since the first of those, and with its own */
	uint32_t entry;
};

/* Set the members up to `base`, zero the rest, point `charge` at `unkept`, and clear the contexts.
 * Failures set `contexts.failed`. */
struct callers {
	struct code_records *records;
	struct regions *regions;
	struct suspended_shadows *suspended;
	bool has_regions; /* so nothing is kept outside of them */
	bool keeps_contexts;
	struct base base; /* of the thread's first stack */

	struct shadow *shadow; /* NULL until the thread begins */
	u32_array depths;      /* by function: where on the stack it may be */
	/* The stack has changed, and the next transfer will tell to which. The shadow is a new one.
	 */
	bool is_unsettled;
	uint32_t switched_esp;
	bool awaits_handler, has_returned_from_signal;

	/* A thread stays in a region while the stack that has it is suspended. */
	uint32_t lent_region;
	struct suspension lender;
	bool has_entered_region; /* by the last transfer */

	struct contexts contexts;
	struct charge *charge, unkept; /* for the function that runs */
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
