/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* One open file of /dev/pebt. */
#ifndef PEBT_SESSION_H
#define PEBT_SESSION_H

#include "counters.h"
#include "ring.h"

#define PEBT_KNOWN_FLAGS                                                                           \
	(PEBT_CONFIG_USER | PEBT_CONFIG_KERNEL | PEBT_CONFIG_FREQUENCY |                           \
	 PEBT_CONFIG_START_ON_EXEC | PEBT_CONFIG_MEMORY)

enum pebt_state {
	PEBT_UNCONFIGURED,
	PEBT_STOPPED,
	PEBT_RUNNING,
};

struct pebt_session {
	struct mutex lock; /* for changes of state. All else is fixed once it is configured */
	enum pebt_state state;
	struct pid_namespace *namespace;
	struct pebt_counters counters;
	cpumask_var_t cpus;
	unsigned int depth;
	size_t ring_size;
	struct pebt_ring *rings; /* by CPU */
	wait_queue_head_t readers;
};

/* config.c: checks a request, and turns it into attributes. */
int pebt_config_to_attr(const struct pebt_device_config *config, struct perf_event_attr *attr);

/* records.c: the overflow handler. */
void pebt_record_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs);

/* query.c */
void pebt_query(struct pebt_device_info *info);

#endif
