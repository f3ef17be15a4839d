/* SPDX-License-Identifier: MIT */
/* Takes in the routes that the supervisor has made of a thread's hot code. */
#ifndef CAPTURE_STEP_RUNTIME_ROUTES_H
#define CAPTURE_STEP_RUNTIME_ROUTES_H

#include "capture/step/runtime/system.h"

static inline bool routes_are_waiting(const struct thread *thread)
{
	return has_share(thread) &&
	       atomic_load_explicit(&share_of(thread)->has_routes, memory_order_relaxed);
}

/* It needs the process's lock. A route only makes a program faster, so nothing here can fail. */
void routes_fetch(struct thread *thread);

#endif
