/* SPDX-License-Identifier: MIT */
/* Reads the clock of perf's records, which no system call gives. */
#ifndef CAPTURE_PERF_PERF_CLOCK_H
#define CAPTURE_PERF_PERF_CLOCK_H

#include "capture/perf/perf_counters.h"

/* Zeroed, it is closed. */
struct perf_clock {
	struct perf_ring ring;
	char thread_name[16];
	uint64_t latest;
};

/* Only the thread that opens it may read it. */
int perf_clock_open(struct perf_clock *clock, struct pebt_error *err);

uint64_t perf_clock_now(struct perf_clock *clock);

void perf_clock_close(struct perf_clock *clock);

#endif
