/* SPDX-License-Identifier: MIT */
/*
 * Decides what happens to a traced thread at each of its stops. It never waits for one thread, so
 * a thread that blocks while it is followed holds up no other.
 */
#ifndef CAPTURE_STEP_TRACER_H
#define CAPTURE_STEP_TRACER_H

#include "capture/step/threads.h"

struct tracer {
	struct thread_list list;
	struct tick_rate rate;
	uint64_t next_poll; /* the earliest of all the threads' */
	bool is_detaching;
};

/* For a running thread that has just been seized. False when memory runs out. */
bool tracer_adopt(struct tracer *tracer, pid_t tid, pid_t pid);

/* Takes a result of waitpid(). */
void tracer_on_wait(struct tracer *tracer, pid_t tid, int status);

/* Interrupts the running threads whose samples are due. */
void tracer_poll(struct tracer *tracer, uint64_t now);

/* From now on each thread is let go at its next stop, and those that are followed are stopped. */
void tracer_start_detaching(struct tracer *tracer);

/* Whether it is detaching, and all the threads that are left run free. */
bool tracer_may_exit(const struct tracer *tracer);

#endif
