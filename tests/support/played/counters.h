/* SPDX-License-Identifier: MIT */
/* Whether events fit on the counters of one core. */
#ifndef TESTS_COUNTERS_H
#define TESTS_COUNTERS_H

#include "machine.h"

#define FIXED_COUNTER(number) (UINT64_C(1) << (32 + (number)))

/* As perf_assign_events(): each event needs a counter of its own, among those that it can use. */
bool played_events_fit(const struct played_event *const *events, size_t count);

/* As x86's validate_group(). It leaves the events that it looked at in `collected`. */
bool played_x86_group_fits(struct played_group *group, const struct played_event **collected,
			   size_t *count);

#endif
