/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* A set of the kernel's own perf counters, on some CPUs or on a tree of processes. */
#ifndef PEBT_COUNTERS_H
#define PEBT_COUNTERS_H

#include <linux/perf_event.h>

#include "pebt_device.h"

struct pebt_counters {
	/* Set these. The handler's context is the set itself. */
	struct perf_event_attr attr;
	perf_overflow_handler_t handler;
	void (*on_gap)(struct pebt_counters *counters, unsigned int cpu); /* may be NULL */
	struct pid *root;                                                 /* or NULL for `cpus` */
	const struct cpumask *cpus;

	struct mutex lock;
	struct perf_event **events; /* by CPU if there is no root; NULL while it is closed */
	size_t count;
	unsigned int copies; /* of a thread's counter, of which only one can run at a time */
	struct pebt_device_totals totals; /* of those that were released */
	struct hlist_node hotplug;
	struct work_struct revival;
	cpumask_var_t returned; /* CPUs that came online again */
};

int pebt_counters_module_init(void);
void pebt_counters_module_exit(void);

/* They count at once, unless `attr` says otherwise. On failure none is left. */
int pebt_counters_open(struct pebt_counters *counters);

/* For an open set on CPUs. Once it is disabled, no handler is running. */
void pebt_counters_enable(struct pebt_counters *counters, bool enable);

/* Afterwards no handler is running. It does nothing to a closed set. */
void pebt_counters_close(struct pebt_counters *counters);

#endif
