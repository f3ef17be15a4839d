/* SPDX-License-Identifier: MIT */
/* A pool of threads whose jobs are collected in the order that they were submitted. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

#include <stdbool.h>
#include <stddef.h>

enum {
	MAX_THREADS = 256
};

/* Make this the first member of the struct that holds a job's data. */
struct job {
	void (*run)(struct job *job);
	struct job *next;
	bool done;
};

struct workers;

/* Turns a requested thread count into a real one; 0 asks for one on each usable core. */
unsigned thread_count(unsigned requested);

/* The same, but at most `worthwhile`, and at least 1. */
unsigned threads_for(unsigned requested, size_t worthwhile);

/* Threads start as jobs need them. With a limit of 0, jobs run inside workers_submit(). */
struct workers *workers_create(unsigned thread_limit);

/* Only the thread that created the pool may call this function and those below. */
void workers_submit(struct workers *workers, struct job *job);

/* Starts one more thread now, for a job that must not run inside workers_submit(). */
bool workers_start_thread(struct workers *workers);

/* Jobs submitted and not yet collected. */
size_t workers_pending(const struct workers *workers);

/*
 * Returns the oldest job once it is done. NULL if no job is pending, or if it is unfinished and
 * `wait` is false.
 */
struct job *workers_collect(struct workers *workers, bool wait);

/* Collect every job first. */
void workers_destroy(struct workers *workers);

/*
 * Calls `run` for each part below `count`, on up to `threads` threads, among them the caller's. No
 * result may depend on which thread gets a part. False if some call gave false.
 */
bool run_in_parallel(unsigned threads, size_t count, bool (*run)(void *context, size_t part),
		     void *context);

#endif
