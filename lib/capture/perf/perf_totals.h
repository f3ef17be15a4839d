/* SPDX-License-Identifier: MIT */
/* What a recording's counters say once they are closed: their totals, and what they missed. */
#ifndef CAPTURE_PERF_TOTALS_H
#define CAPTURE_PERF_TOTALS_H

#include "capture/perf/perf_counters.h"

/* Omissions, where the kernel does not let a group be inherited. */
#define THREADS_FOLLOWED_LATE "first milliseconds of new threads"
#define THREADS_NOT_FOLLOWED "threads that ended before they could be followed"

/* `cpu` is NULL for the sum of all. */
int perf_total_ingest(struct ingest *ingest, uint32_t event, const uint32_t *cpu,
		      struct counter_total total, struct pebt_error *err);

/* Says so if a hardware event had to take turns with others. */
void perf_total_note_sharing(struct counter_total total, const char *name,
			     const struct notes *notes);

/* `first_event` is the number in the trace of the plan's first. */
int perf_totals_ingest(const struct perf_counters *set, uint32_t first_event,
		       struct perf_stream *stream, struct pebt_error *err);

#endif
