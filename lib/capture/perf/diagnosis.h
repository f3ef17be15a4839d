/* SPDX-License-Identifier: MIT */
/*
 * Tells the user, at the end, where the machine did not do what it was asked, and the likely cause.
 */
#ifndef CAPTURE_PERF_DIAGNOSIS_H
#define CAPTURE_PERF_DIAGNOSIS_H

#include <pebt/recording.h>

#include "base/notes.h"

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
