/* SPDX-License-Identifier: MIT */
/*
 * Knows on whose behalf a thread runs, from its calls, returns, jumps between functions, signals
 * and changes of stack. ESP tells which frames were left with no return. A tail call is a call: the
 * function that made it stays among the callers.
 */
#ifndef CAPTURE_STEP_FOLLOWER_CALLERS_H
#define CAPTURE_STEP_FOLLOWER_CALLERS_H

#include "capture/step/follower/edges.h"
#include "capture/step/follower/shadows.h"

typedef ARRAY(struct code_address) address_list;

/* Set `contexts`, `suspended` and `base`, and zero the rest. */
struct callers {
	struct contexts contexts;
	struct suspended_shadows *suspended;
	struct base base; /* of the thread's first stack */

	struct shadow *shadow; /* NULL until the thread begins */
	/* The stack has changed, and the next transfer will tell to which. The shadow is a new one.
	 */
	bool is_unsettled;
	uint32_t switched_esp;
	bool awaits_handler, has_returned_from_signal;

	/* A thread stays in a region while the stack that has it is suspended. */
	uint32_t lent_region;
	struct suspension lender;
	bool has_entered_region; /* by the last transfer */
};

/* The thread must have begun. */
static inline struct context *callers_context(const struct callers *callers)
{
	return &callers->contexts.all.items[shadow_top(callers->shadow)->context];
}

/* `esp` is known for all transfers but TRANSFER_JUMP. All of these set `contexts.failed` on
 * failure. */
void callers_transfer(struct callers *callers, const struct edge *edge, uint32_t esp);

/*
 * For code that no branch has led to: a thread's first, a handler, or where one returns to. `edge`
 * has the function, and a site in the one that ran before.
 */
void callers_begin(struct callers *callers, const struct edge *edge, uint32_t esp);

void callers_switch(struct callers *callers, uint32_t old_esp, uint32_t new_esp);
void callers_take_signal(struct callers *callers, uint32_t site, uint32_t esp);
void callers_return_from_signal(struct callers *callers);

/* What a thread or program that this one starts is called from. */
struct base callers_bequest(const struct callers *callers);

/* For the child of a fork. */
void callers_copy_stack(struct callers *callers, const struct callers *parent);

/* Puts the thread into another region, whichever stack it runs on; or only finds its contexts anew.
 */
void callers_rebase(struct callers *callers, struct base base);

/* Appends the return addresses, innermost first. False if there are more than it gives. */
bool callers_list(const struct callers *callers, size_t most, address_list *sites);

void callers_free(struct callers *callers);

#endif
