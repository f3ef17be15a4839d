/* SPDX-License-Identifier: MIT */
/* Finds the best perf_event_attr for an event that this kernel and CPU accept. */
#ifndef CAPTURE_PERF_PERF_ATTR_H
#define CAPTURE_PERF_PERF_ATTR_H

#include <linux/perf_event.h>

#include "capture/request/sampling.h"
#include "capture/system/pmus.h"

/* Opens the event and closes it again. Gives 0 or an errno. */
struct attr_trial {
	int (*run)(const struct perf_event_attr *attr, void *context);
	void *context;
};

struct attr_request {
	const struct sampling *sampling;
	struct event_spec spec;
	struct event_encoding encoding;
	bool is_sampled;  /* else it only counts */
	bool is_follower; /* in a group, and not its first */
	bool reads_group; /* with each sample */
	/*
	 * Level 3 needs one particular counter, so whether it is asked for depends on the others.
	 */
	bool has_counters_to_itself, is_level_3_taken;
};

/* Whether the kernel will hand the event to AMD's IBS, which is a PMU apart from the cores'. */
bool perf_attr_uses_ibs(const struct attr_request *request);

/*
 * On failure, `refusal` is the kernel's errno. Where the kernel cannot read a group that children
 * inherit, the attribute comes back without `inherit`.
 */
int perf_attr_negotiate(const struct attr_request *request, struct attr_trial trial,
			struct perf_event_attr *attr, int *refusal, struct pebt_error *err);

/* The event's name as perf writes it, with the modifiers that it ended up with. */
const char *perf_attr_name(const struct attr_request *request, const struct perf_event_attr *attr,
			   const char *core_type, struct arena *arena);

/* Has the event report mappings, names, forks and exits as well. */
static inline void perf_attr_add_sideband(struct perf_event_attr *attr, bool with_data_mappings)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->mmap_data = with_data_mappings;
}

enum precision_support {
	PRECISION_UNKNOWN, /* so it is asked for only if the user does */
	PRECISION_IMPOSSIBLE,
	PRECISION_KNOWN, /* unless the kernel refuses it */
};

enum precision_support precision_support_of(const struct event_encoding *encoding);

#endif
