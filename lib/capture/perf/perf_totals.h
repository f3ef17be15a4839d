/* SPDX-License-Identifier: MIT */
/* What a recording's counters say once they are closed: their totals, and what they missed. */
#ifndef CAPTURE_PERF_PERF_TOTALS_H
#define CAPTURE_PERF_PERF_TOTALS_H

#include <pebt/recording.h>

#include "base/notes.h"
#include "capture/perf/perf_counters.h"

/* Omissions, where the kernel does not let a group be inherited. */
#define THREADS_FOLLOWED_LATE "first milliseconds of new threads"
#define THREADS_NOT_FOLLOWED "threads that ended before they could be followed"

/* What an event has in common with its copies on the other core types. */
struct shared_total {
	uint64_t enabled, running; /* both 0 if they are not known */
	uint64_t samples;
};

/* `cpu` is NULL for the sum of all. */
int perf_total_ingest(struct ingest *ingest, uint32_t event, const uint32_t *cpu,
		      struct counter_total total, struct pebt_error *err);

/* Stores an event's times in the trace, and notes what went wrong with it. */
void perf_total_conclude(struct perf_stream *stream, uint32_t event, struct counter_total total,
			 struct shared_total shared);

/* `first_event` is the number that the plan's first event has in the trace. */
int perf_totals_ingest(const struct perf_counters *set, uint32_t first_event,
		       struct perf_stream *stream, struct pebt_error *err);

/* What became of one event. */
struct event_outcome {
	uint64_t count, running_ns;
	uint64_t samples, branches;
	uint64_t lost;
	uint64_t samples_elsewhere; /* of the same event, on the other core types */
};

void diagnose_event(const struct pebt_event *event, struct event_outcome outcome,
		    const struct notes *notes);

#endif
