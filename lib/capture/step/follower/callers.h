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

/* What instructions cost whenever they run. */
struct fixed_costs {
	uint32_t instructions, cycles;
};

/* An edge that is a transfer, at one of some entries of a trail. */
struct timed_transfer {
	const struct edge *edge;
	struct fixed_costs costs; /* since the first of those, and with its own */
	uint32_t entry;
	uint64_t path; /* taking it sets this to callers_path() as that was before */
};

/* `sign` is -1 to take them back. */
static inline void callers_charge(struct callers *callers, struct fixed_costs costs, int64_t sign)
{
	callers->running->instructions += sign * costs.instructions;
	callers->running->cycles += sign * costs.cycles;
}

static inline struct fixed_costs costs_since(struct fixed_costs now, struct fixed_costs before)
{
	return (struct fixed_costs){ .instructions = now.instructions - before.instructions,
				     .cycles = now.cycles - before.cycles };
}

/* Of the context that runs, or 0 if that is not kept. It is good until callers_take(). */
static inline uint64_t callers_path(const struct callers *callers)
{
	return callers->running->path;
}

/* For a callee that leaves no trail. The running context must be one that is kept. */
void callers_charge_callee(struct callers *callers, struct transfer transfer, enum work work,
			   uint64_t count);

/* Stops after a transfer that enters or leaves a region. Returns how many it took. */
size_t callers_take(struct callers *callers, const struct trail_entry *entries,
		    struct timed_transfer *transfers, size_t count);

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
