/* SPDX-License-Identifier: MIT */
/* What a recording's counters say once they are closed: their totals, and what they missed. */
#ifndef CAPTURE_PERF_TOTALS_H
#define CAPTURE_PERF_TOTALS_H

#include "capture/perf_counters.h"

/* Omissions, where the kernel does not let a group be inherited. */
#define THREADS_FOLLOWED_LATE "first milliseconds of new threads"
#define THREADS_NOT_FOLLOWED "threads that ended before they could be followed"

/* `first_event` is the number in the trace of the plan's first. */
int perf_totals_ingest(const struct perf_counters *set, uint32_t first_event,
		       struct perf_stream *stream, struct pebt_error *err);

#endif
