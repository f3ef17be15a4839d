/* SPDX-License-Identifier: MIT */
/* The open counters of a plan, on each thread or CPU of the target, and a ring for each CPU. */
#ifndef CAPTURE_PERF_PERF_COUNTERS_H
#define CAPTURE_PERF_PERF_COUNTERS_H

#include <linux/perf_event.h>

#include "capture/perf/perf_plan.h"
#include "capture/system/running.h"
#include "import/perf_stream.h"

/* The kernel's buffer for one CPU. Zeroed, it is not mapped. */
struct perf_ring {
	void *control; /* the page before the data */
	const __u64 *head;
	__u64 *tail;
	uint8_t *data;
	size_t size; /* of the data: a power of two */
	int fd;
	bool was_full; /* or so nearly that a record may not have fitted */
};

/* Gives 0, or an errno: EPERM at the limit on locked memory. It does not take over `fd`. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t size);

/* The bytes that wait to be read. They are whole records. */
size_t perf_ring_used(const struct perf_ring *ring);

/* Copies out that many, and gives their room back to the kernel. */
void perf_ring_take(struct perf_ring *ring, uint8_t *bytes, size_t size);

/* Sets the TSC-to-time facts, if the kernel offers them. Only for a ring of perf_ring_map(). */
void perf_ring_read_clock(const struct perf_ring *ring, struct pebt_cpu *cpu);

void perf_ring_unmap(struct perf_ring *ring);

struct counter {
	int fd;
	uint32_t event; /* of the plan */
	pid_t tid;
	uint32_t cpu;
	uint64_t id;
};

struct counter_total {
	uint64_t count, enabled, running, lost;
};

/* Set `plan` and `pid`, and zero the rest. */
struct perf_counters {
	const struct perf_plan *plan;
	pid_t pid; /* the command, the first running process, or -1 for whole CPUs */

	ARRAY(struct counter) open;
	ARRAY(struct perf_ring) rings;      /* by CPU */
	ARRAY(struct counter_total) totals; /* of closed counters, by event and then CPU */
	uint32_t cpu_limit;
	size_t ring_size;       /* of each online CPU */
	bool lacks_ring_memory; /* a ring of that size could not be had */
	running_list attached;
	size_t unsure_threads; /* that began while the others were being attached to */
};

/* As perf_plan.try_group, with the set for its context. */
int perf_counters_try(const struct perf_event_attr *attrs, size_t count, uint32_t cpu, void *set);

int perf_counters_open(struct perf_counters *set, struct pebt_error *err);

/* Whether some events are not inherited, so that each new thread needs counters of its own. */
bool perf_counters_need_following(const struct perf_counters *set);

/*
 * Gives a new thread those counters, at the end of `open`. Gives 1, or 0 if the thread has ended.
 */
int perf_counters_follow(struct perf_counters *set, pid_t tid, struct pebt_error *err);

/* Closes the uninherited counters of a thread that has ended, and keeps their totals. */
void perf_counters_retire(struct perf_counters *set, pid_t tid);

int perf_counters_start(struct perf_counters *set, struct pebt_error *err);
void perf_counters_stop(const struct perf_counters *set);

/* Closes them all, and so completes the totals. The rings stay. */
void perf_counters_close(struct perf_counters *set);

static inline struct counter_total *perf_counters_total(const struct perf_counters *set,
							size_t event, uint32_t cpu)
{
	return &set->totals.items[event * set->cpu_limit + cpu];
}

void perf_counters_free(struct perf_counters *set);

#endif
