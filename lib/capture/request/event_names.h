/* SPDX-License-Identifier: MIT */
/* Turns the name of an event into the numbers that perf_event_open takes. */
#ifndef CAPTURE_REQUEST_EVENT_NAMES_H
#define CAPTURE_REQUEST_EVENT_NAMES_H

#include "capture/request/event_spec.h"
#include "capture/system/pmus.h"

/*
 * `core` is the core type to look on, or NULL on a machine with no PMU. Gives 1, or 0 if the name
 * means nothing there. It may fill in the spec's privilege.
 */
int event_resolve(struct event_spec *spec, const struct pmus *pmus, const struct pmu *core,
		  struct event_encoding *encoding, struct pebt_error *err);

/* The PMU of a core type. Index 0 is always valid, and gives NULL on a machine with no PMU. */
static inline const struct pmu *pmus_core(const struct pmus *pmus, size_t index)
{
	return index < pmus->core_count ? &pmus->all.items[index] : NULL;
}

/* Fails over a name that means nothing on any core type, and over an event that is there twice. */
int events_check(const struct event_spec *specs, size_t count, const struct pmus *pmus,
		 struct pebt_error *err);

/* Appends every name that this machine might know. False when memory runs out. */
bool events_list_names(const struct pmus *pmus, name_list *names, struct arena *arena);

#endif
