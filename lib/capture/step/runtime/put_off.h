/* SPDX-License-Identifier: MIT */
/*
 * A signal that comes while the runtime runs is put off until the thread is about to leave it. Its
 * frame is kept, and then moved to where the kernel would have put it. Sending the signal again
 * instead could lose it, or let a later one overtake it.
 */
#ifndef CAPTURE_STEP_RUNTIME_PUT_OFF_H
#define CAPTURE_STEP_RUNTIME_PUT_OFF_H

#include "capture/step/runtime/signal_frame.h"

/* Keeps the frame, and resumes what the signal interrupted with all signals held. */
_Noreturn void put_off(struct thread *thread, struct signal_frame *frame);

/* Makes the frame of the next signal anew, as if it came just as the thread resumes. */
struct signal_frame *put_off_take(struct thread *thread);

/* Resumes the thread with the floating-point registers and signal stack of a new handler. */
_Noreturn void put_off_resume(const struct signal_frame *frame);

#endif
