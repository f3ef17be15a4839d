/* SPDX-License-Identifier: MIT */
/* Keeps the program's signal handlers, and puts the runtime's in their place. */
#ifndef CAPTURE_STEP_RUNTIME_HANDLERS_H
#define CAPTURE_STEP_RUNTIME_HANDLERS_H

#include "capture/step/runtime/system.h"

void handlers_take_over(struct handlers *handlers);
void handlers_give_back(const struct handlers *handlers);

/* Performs an rt_sigaction call on the program's behalf. */
long handlers_change(struct thread *thread);

/* For a signal whose delivery is deferred: undoes what SA_RESETHAND has done. */
void handlers_rearm(int signal);

/* Blocks all signals until the thread leaves the runtime. Returns the program's own mask. */
uint64_t signals_hold_all(struct thread *thread);

#endif
