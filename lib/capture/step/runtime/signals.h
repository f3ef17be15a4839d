/* SPDX-License-Identifier: MIT */
/*
 * The kernel delivers each signal that the program handles to the runtime, with the program's own
 * flags and mask, and on the stack that it would have used. The runtime makes the frame show the
 * program's own registers, and runs the handler from the cache.
 */
#ifndef CAPTURE_STEP_RUNTIME_SIGNALS_H
#define CAPTURE_STEP_RUNTIME_SIGNALS_H

#include "capture/step/runtime/cache.h"

struct signal_frame;

/* entry.S calls this on the program's stack. It does not return for a signal that must wait. */
void signal_arrives(struct thread *thread, struct signal_frame *frame);

/* Sends the thread to the program's handler. It needs the process's lock. */
void signal_deliver(struct thread *thread);

/*
 * Prepares the program's rt_sigreturn; return_from_signal() makes the call itself. It needs the
 * process's lock, and all signals blocked.
 */
void signal_prepare_return(struct thread *thread, const struct exit *exit);

static inline struct signal_frame *frame_to_return_from(const struct thread *thread)
{
	return pointer_to(thread->registers[RSP] - sizeof(uint64_t));
}

IN_IMAGE _Noreturn void return_from_signal(struct signal_frame *frame);

#endif
