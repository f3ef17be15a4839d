/* SPDX-License-Identifier: MIT */
/* The beginnings and ends of threads and processes. All need the process's lock. */
#ifndef CAPTURE_STEP_RUNTIME_THREADS_H
#define CAPTURE_STEP_RUNTIME_THREADS_H

#include "capture/step/runtime/cache.h"

void threads_begin_process(struct thread *first);

/* Readies a new thread, and sends it to the address in its `resume`. */
void thread_start(struct thread *thread);

/*
 * These perform the program's clone, with and without CLONE_VM, and give its result. False if they
 * cannot: the process is then leaving, and the call is still to be made.
 */
bool thread_clone(struct thread *thread, uint64_t flags, long *result);
bool thread_fork(struct thread *thread, long *result);

#endif
