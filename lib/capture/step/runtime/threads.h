/* SPDX-License-Identifier: MIT */
/* The beginnings and ends of threads and processes. All need the process's lock. */
#ifndef CAPTURE_STEP_RUNTIME_THREADS_H
#define CAPTURE_STEP_RUNTIME_THREADS_H

#include "capture/step/runtime/cache.h"

/* Readies a new thread, and sends it to the address in its `resume`. */
void thread_start(struct thread *thread);

/*
 * These perform the program's clone, with and without CLONE_VM, and give its result. False if they
 * cannot: the process is then leaving, and the call is still to be made. A child resumes at `next`.
 */
bool thread_clone(struct thread *thread, uint64_t flags, uint64_t next, long *result);
bool thread_fork(struct thread *thread, uint64_t next, long *result);

/* For a thread that ends, or goes back to the program's own code. The last one tidies up. */
void thread_leave(struct thread *thread);

#endif
