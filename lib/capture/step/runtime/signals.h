/* SPDX-License-Identifier: MIT */
/*
 * The kernel delivers each signal that the program handles to the runtime, with the program's own
 * flags and mask, and on the stack that it would have used. The runtime makes the frame show the
 * program's own registers, and runs the handler from the cache.
 */
#ifndef CAPTURE_STEP_RUNTIME_SIGNALS_H
#define CAPTURE_STEP_RUNTIME_SIGNALS_H

#include "capture/step/runtime/cache.h"
#include "capture/step/runtime/signal_frame.h"

/*
 * entry.S calls this on the program's stack. It does not return for a signal that must wait, and
 * returns false for a thread that is back in the program's own code.
 */
bool signal_arrives(struct thread *thread, struct signal_frame *frame);

/* Sends the thread to the program's handler, or ends the process. It needs the process's lock. */
void signal_deliver(struct thread *thread, struct signal_frame *frame);

/* Has the kernel take a signal's default action, in the state that the frame in `context` has. */
_Noreturn void signal_takes_default(int signal, siginfo_t *info, uint64_t *context);

/*
 * Prepares the program's rt_sigreturn; return_from_signal() makes the call itself. It needs the
 * process's lock, and all signals blocked.
 */
void signal_prepare_return(struct thread *thread);

static inline struct signal_frame *frame_to_return_from(const struct thread *thread)
{
	return pointer_to(thread->registers[RSP] - sizeof(uint64_t));
}

#endif
