/* SPDX-License-Identifier: MIT */
/* drivers/perf/arm_pmu.c, and the PMUv3 driver. Neither ever reads precise_ip. */
#include <errno.h>

#include "base/compiler.h"
#include "counters.h"
#include "machines.h"

enum {
	CYCLES = 0x11
};

/* armpmu_map_event() with armv8_pmuv3_perf_map */
static uint64_t code_of(const struct played_pmu *pmu, const struct perf_event_attr *attr)
{
	static const uint64_t generic[PERF_COUNT_HW_MAX] = { CYCLES, 0x08, 0x04, 0x03, 0x0c, 0x10 };

	if (attr->type == pmu->type || attr->type == PERF_TYPE_RAW)
		return attr->config & 0xffff;
	return attr->type == PERF_TYPE_HARDWARE && attr->config < COUNT_OF(generic)
		       ? generic[attr->config]
		       : 0;
}

/* validate_group(). Its validate_event() passes over what is disabled and not enabled on exec. */
static bool group_fits(const struct played_pmu *pmu, const struct played_group *group)
{
	const struct played_event *counted[MAX_PLAYED_GROUP];
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		const struct played_event *event = &group->events[i];

		if (event->pmu == pmu && (!event->attr.disabled || event->attr.enable_on_exec))
			counted[count++] = event;
	}
	return played_events_fit(counted, count);
}

/* armpmu_event_init() */
static int event_init(const struct played_pmu *pmu, struct played_group *group)
{
	struct played_event *event = played_newest(group);

	if (!played_pmu_has_cpu(pmu, group->cpu))
		return ENOENT;
	if (event->attr.branch_sample_type)
		return EOPNOTSUPP;
	event->code = code_of(pmu, &event->attr);
	if (!event->code)
		return ENOENT;
	/* armv8pmu_get_event_idx() */
	event->counters = ((UINT64_C(1) << pmu->counters) - 1) |
			  (event->code == CYCLES ? FIXED_COUNTER(0) : 0);
	return group_fits(pmu, group) ? 0 : EINVAL;
}

static const char *const files[] = { "format/event", "config:0-15", "events/inst_retired",
				     "event=0x0008", NULL };

#define CLUSTER                                                                                    \
	.cpu_count = 4, .event_init = event_init, .counters = 6, .is_arm = true, .files = files

static const struct played_pmu little = { .name = "armv8_cortex_a55", .type = 8, CLUSTER };
static const struct played_pmu big = {
	.name = "armv8_cortex_a76", .type = 9, .first_cpu = 4, CLUSTER
};

const struct played_machine big_little = { .name = "big.LITTLE",
					   .pmus = { &little, &big },
					   .cpu_count = 8 };
