/* SPDX-License-Identifier: MIT */
/*
 * Keeps the program's signal handlers, and puts the runtime's in their place. The runtime also
 * stands in for the default action of the signals that dump core, so that the core shows the
 * program's own state.
 */
#ifndef CAPTURE_STEP_RUNTIME_HANDLERS_H
#define CAPTURE_STEP_RUNTIME_HANDLERS_H

#include "capture/step/runtime/system.h"

/*
 * `earlier` is what an earlier recording has left in the process, or NULL. Returns true if the
 * program may still hold the address of that one's handler.
 */
bool handlers_take_over(struct handlers *handlers, const struct process *earlier);

/* With `only_defaults`, signals that have handlers still come to the runtime. */
void handlers_give_back(struct handlers *handlers, bool only_defaults);

/* Performs an rt_sigaction call on the program's behalf. */
long handlers_change(struct thread *thread);

/* For a signal that has been delivered, whose action SA_RESETHAND may have made the default. */
void handlers_note_delivery(struct handlers *handlers, int signal);

void handlers_set_default(int signal);

/* Blocks all signals until the thread leaves the runtime. Returns the program's own mask. */
uint64_t signals_hold_all(struct thread *thread);

/* Unblocks them before that. Those that are pending are put off. */
void signals_release(struct thread *thread);

static inline uint64_t signal_bit(int signal)
{
	return UINT64_C(1) << (signal - 1);
}

#endif
