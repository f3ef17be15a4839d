/* SPDX-License-Identifier: MIT */
/* Checks a whole request against the kernel, and settles which counters to open for it. */
#ifndef CAPTURE_PERF_PERF_PLAN_H
#define CAPTURE_PERF_PERF_PLAN_H

#include "base/notes.h"
#include "capture/perf/perf_attr.h"
#include "capture/system/machine.h"

/* The origin of an event that pebt adds. */
#define NOT_REQUESTED UINT32_MAX

struct planned_event {
	struct perf_event_attr attr;
	const char *name, *core_type;
	uint64_t config; /* with its PMU's type, even where `attr` had to go without */
	u32_array cpus;
	size_t offline_cpus; /* how many of `cpus`, at its end, were offline */
	uint32_t leader;     /* the first of its group, which may be itself */
	uint32_t origin;     /* which of the request's events it is, for one core type or for all */
	bool is_core;        /* it takes one of a core's counters */
	bool is_on_all_cpus;
};

/* Set the members before `events`, and zero the rest. */
struct perf_plan {
	const struct sampling *sampling;
	struct cpuid_facts cpu;
	/* Opens events as one group on a CPU, and closes them again. Gives 0 or an errno. */
	int (*try_group)(const struct perf_event_attr *attrs, size_t count, uint32_t cpu,
			 void *context);
	void *context;
	const struct notes *notes;

	ARRAY(struct planned_event) events; /* each group's are together */
	struct arena names;
};

/* Adds the request's events, once for each core type where there are several. */
int perf_plan_events(struct perf_plan *plan, struct pebt_error *err);

/* Makes the first event report side-band, or adds a dummy event if that one would miss some. */
int perf_plan_sideband(struct perf_plan *plan, struct pebt_error *err);

void perf_plan_free(struct perf_plan *plan);

#endif
