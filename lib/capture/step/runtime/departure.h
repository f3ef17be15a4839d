/* SPDX-License-Identifier: MIT */
/*
 * How a process goes back to its own code for good. The first thread that is ready waits for the
 * others, and tidies up. Once that one has gone, the runtime makes no further system call, so the
 * program may forbid them. Both functions need the process's lock.
 */
#ifndef CAPTURE_STEP_RUNTIME_DEPARTURE_H
#define CAPTURE_STEP_RUNTIME_DEPARTURE_H

#include "capture/step/runtime/cache.h"

/* For a thread that is about to resume in the program's code, with all signals held. */
void depart(struct thread *thread);

/* If the process will dump core, brings its other threads back to the program's code first. */
void depart_to_crash(struct thread *thread);

#endif
