/* SPDX-License-Identifier: MIT */
/* Counters from perf_event_open on a recording's target, and their rings: one for each CPU. */
#ifndef CAPTURE_PERF_COUNTERS_H
#define CAPTURE_PERF_COUNTERS_H

#include "capture/perf_ring.h"
#include "capture/running.h"
#include "capture/source.h"

struct counter {
	int fd;
	uint32_t event;
};

struct perf_counters {
	struct child *child;
	struct ingest *ingest;
	struct target target;
	struct perf_stream stream;
	running_list threads; /* to attach to; for whole CPUs it is one with a tid of -1 */
	ARRAY(struct counter) counters;
	ARRAY(struct perf_ring) rings; /* by CPU */
	ARRAY(struct pollfd) polls;
	bool needs_kernel_maps, has_started;
};

/* On failure too, they must be freed. */
int perf_counters_init(struct perf_counters *set, struct target target, struct child *child,
		       struct ingest *ingest, struct pebt_error *err);

/* Opens an event on one CPU and closes it again. Gives 0 or an errno. */
int perf_counters_try(const struct perf_counters *set, const struct perf_event_attr *attr,
		      uint32_t cpu);

/* Describes an event whose records come by some other way. Gives its number. */
int perf_counters_describe(struct perf_counters *set, const struct perf_event_attr *attr,
			   struct pebt_error *err);

/* Describes an event and opens it. Gives its number. */
int perf_counters_add(struct perf_counters *set, const struct perf_event_attr *attr,
		      const u32_array *cpus, struct pebt_error *err);

/* Opens an event that counts nothing, and reports only mappings, names, forks and exits. */
int perf_counters_add_sideband(struct perf_counters *set, struct pebt_error *err);

/* Another descriptor that ends a wait when it is readable. False when memory runs out. */
bool perf_counters_also_poll(struct perf_counters *set, int fd);

/* Starts those that do not wait for an exec, and ingests what was there before. Call it once. */
int perf_counters_start(struct perf_counters *set, struct pebt_error *err);

/* Reads the buffers of a source that has its own besides. */
struct other_buffers {
	int (*drain)(void *context, struct pebt_error *err); /* may be NULL */
	void *context;
	uint64_t interval_ns; /* the longest that they may wait */
};

/* As source.run(). */
int perf_counters_run(struct perf_counters *set, struct other_buffers others, uint64_t duration_ns,
		      struct pebt_error *err);

/* Stops them, ingests what is left, and then each event's totals. */
int perf_counters_finish(struct perf_counters *set, struct other_buffers others,
			 struct pebt_error *err);

void perf_counters_free(struct perf_counters *set);

/* `list` is such as "0-3", or NULL for those that are online. */
int list_cpus(const char *list, u32_array *cpus, struct pebt_error *err);

#endif
