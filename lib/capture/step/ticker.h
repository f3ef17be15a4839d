/* SPDX-License-Identifier: MIT */
/*
 * Says when a thread has used enough CPU time for its next sample.
 *
 * The kernel offers no timer on another process's thread, so its CPU time is polled. Each interval
 * is random, from half the period to one and a half, so that no loop keeps in step with it.
 */
#ifndef CAPTURE_STEP_TICKER_H
#define CAPTURE_STEP_TICKER_H

#include <stdbool.h>
#include <stdint.h>

/* Shared by all threads. */
struct tick_rate {
	uint64_t period;
	uint64_t staleness; /* how far a running thread's CPU time may lag behind */
	uint64_t random;
};

struct ticker {
	uint64_t due, last_seen; /* CPU time */
	uint64_t next_poll;      /* wall-clock time */
	uint64_t idle_delay;
};

void ticker_start(struct ticker *ticker, struct tick_rate *rate, uint64_t now);

/*
 * Call it at `next_poll`, which it moves on. True if a sample should be taken if the thread is
 * running.
 */
bool ticker_poll(struct ticker *ticker, struct tick_rate *rate, uint64_t cpu_time, uint64_t now);

/* For a thread that has stopped for its sample. Gives the CPU time that the sample stands for. */
uint64_t ticker_take(struct ticker *ticker, struct tick_rate *rate, uint64_t cpu_time);

/* For a thread that runs free again. The time that it spent being stepped does not count. */
void ticker_resume(struct ticker *ticker, uint64_t cpu_time, uint64_t now);

#endif
