/* SPDX-License-Identifier: MIT */
/* Finds the best perf_event_attr for an event that this kernel and CPU accept. */
#ifndef CAPTURE_PERF_ATTR_H
#define CAPTURE_PERF_ATTR_H

#include <linux/perf_event.h>

#include "capture/source.h"

/* Opens the event and closes it again. Gives 0 or an errno. */
struct attr_trial {
	int (*run)(const struct perf_event_attr *attr, void *context);
	void *context;
};

/* Chooses the event and the rate where none was given, and checks the rate. */
int perf_attr_fill_defaults(struct sampling *sampling, struct pebt_error *err);

/* `pmu` is the type of one core type's PMU on a hybrid CPU, and else 0. */
int perf_attr_negotiate(const struct event_spec *spec, const struct sampling *sampling,
			uint32_t pmu, struct attr_trial trial, struct perf_event_attr *attr,
			struct pebt_error *err);

/* The event's name as perf writes it, with the modifiers that it ended up with. */
const char *perf_attr_name(const struct event_spec *spec, const struct perf_event_attr *attr,
			   const char *core_type, struct arena *arena);

/* Has the event report mappings, names, forks and exits as well. */
static inline void perf_attr_add_sideband(struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
}

#endif
