/* SPDX-License-Identifier: MIT */
/* The runtime's side of a thread's trail. Only trail_put_switch() needs the process's lock. */
#ifndef CAPTURE_STEP_RUNTIME_TRAIL_H
#define CAPTURE_STEP_RUNTIME_TRAIL_H

#include "capture/step/runtime/system.h"

/* For a new thread, which has its ids. */
void trail_begin(struct thread *thread);

/* Call this first in the runtime: it also finds the trail's end, which a signal leaves unknown. */
bool trail_is_full(struct thread *thread);

/* Passes the entries on to the supervisor. It waits while the ring is full. */
void trail_flush(struct thread *thread);

void trail_put(struct thread *thread, enum trail_kind kind, uint32_t value, uint32_t detail);

/* The thread has come to a fragment, and runs none of it. */
void trail_stop_at_entry(struct thread *thread, uint32_t fragment);

/* For a change of stack, from the thread's `old_rsp`. */
void trail_put_switch(struct thread *thread);

#endif
