/* SPDX-License-Identifier: MIT */
/* The buffer that the kernel writes one CPU's perf records into. A zeroed ring is not mapped. */
#ifndef CAPTURE_PERF_PERF_RING_H
#define CAPTURE_PERF_PERF_RING_H

#include <linux/perf_event.h>

#include "import/perf_stream.h"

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

#endif
