/* SPDX-License-Identifier: MIT */
/* Turns context switches into samples of the time that each thread was off the CPU. */
#ifndef CAPTURE_PERF_WAITS_H
#define CAPTURE_PERF_WAITS_H

#include "capture/perf/perf_clock.h"
#include "capture/system/sleeper.h"
#include "import/perf_stream.h"

/* So often the threads that sleep are looked at. */
enum {
	WAITS_INTERVAL_NS = SHORTEST_SINGLE_WAIT_NS
};

/* Where a thread slept at one time. Its stack is replaced by its chain when that is first needed.
 */
struct wait_place {
	uint64_t time; /* 0 for no place */
	struct sleeper sleeper;
	u64_array chain;
};

struct short_waits {
	uint64_t count, ns;
};

struct waiter {
	int32_t pid, tid;
	bool has_ended;

	/* By the newest records, which are not yet in order. */
	uint64_t latest_switch;
	bool needs_look;                 /* it sleeps, and has not been found there */
	bool is_listed;                  /* among those that are wanted */
	bool is_unknown;                 /* no record says whether it runs */
	ARRAY(struct wait_place) places; /* the oldest first */

	/* By the records that have had their turn. */
	uint64_t began, unwritten; /* of its wait; 0 while it runs */
	bool is_preempted;
	struct short_waits blocked, preempted;
	struct wait_place short_place; /* that of its latest short wait that has one */
};

/* Zeroed, it follows nothing. */
struct waits {
	struct perf_stream *stream;
	struct perf_clock clock;
	uint32_t first_event;
	size_t stack_size;
	struct key_table tids;
	ARRAY(struct waiter) waiters;
	u32_array wanted;   /* the waiters that may need a look */
	uint64_t rounds[2]; /* when the last two began, the older first */
	uint64_t written;   /* all waits have samples up to this time */
	bool was_denied;
};

/* Adds its events to the description, after all others. It must not move afterwards. */
int waits_open(struct waits *waits, struct perf_stream *stream, size_t stack_size,
	       struct pebt_error *err);

/* For a thread that was there before the counters. False when memory runs out. */
bool waits_add_running(struct waits *waits, const struct running_thread *thread);

/* For each record as soon as it is read. False when memory runs out. */
bool waits_peek(struct waits *waits, struct perf_record record);

/* Call after each round of the stream, with the time at which that began. */
int waits_end_round(struct waits *waits, uint64_t began, struct pebt_error *err);

/* Call once the stream is drained, with the time at which the counters stopped. */
int waits_finish(struct waits *waits, uint64_t end, struct pebt_error *err);

void waits_free(struct waits *waits);

#endif
