/* SPDX-License-Identifier: MIT */
#include "kernel.h"

#include <errno.h>

static const struct played_pmu *find_pmu(const struct played_machine *machine, uint32_t type)
{
	for (size_t i = 0; i < MAX_PLAYED_PMUS && machine->pmus[i]; i++)
		if (machine->pmus[i]->type == type)
			return machine->pmus[i];
	return NULL;
}

/* perf_try_init_event() */
static int try_pmu(const struct played_pmu *pmu, struct played_group *group)
{
	played_newest(group)->pmu = pmu;
	return pmu->event_init(pmu, group);
}

/* PERF_PMU_CAP_EXTENDED_HW_TYPE: x86's hybrid PMUs have it, and Arm's not yet in 6.1. */
static bool takes_extended_type(const struct played_pmu *pmu, enum played_linux linux_version)
{
	return pmu->cpu_count && (!pmu->is_arm || linux_version > LINUX_6_1);
}

/* perf_init_event() */
static int init_event(const struct played_machine *machine, struct played_group *group)
{
	struct perf_event_attr *attr = &played_newest(group)->attr;
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	uint32_t extended_type = is_generic ? (uint32_t)(attr->config >> 32) : 0;
	uint32_t type = extended_type ? extended_type : is_generic ? PERF_TYPE_RAW : attr->type;
	int failure = ENOENT;

	if (extended_type)
		attr->config &= UINT32_MAX;
	for (const struct played_pmu *pmu; (pmu = find_pmu(machine, type)); type = attr->type) {
		if (attr->type != type && type != PERF_TYPE_RAW &&
		    !takes_extended_type(pmu, machine->linux_version))
			return ENOENT;
		failure = try_pmu(pmu, group);
		if (failure != ENOENT || attr->type == type || extended_type)
			return failure;
	}
	for (size_t i = 0; failure == ENOENT && i < MAX_PLAYED_PMUS && machine->pmus[i]; i++)
		failure = try_pmu(machine->pmus[i], group);
	return failure;
}

/* A PMU with perf_sw_context, such as msr, may be in any group. Here those have no counters. */
static bool is_hardware(const struct played_event *event)
{
	return event->pmu && event->pmu->counters;
}

/* perf_event_open(): a group has the hardware events of one PMU only. */
static bool mixes_pmus(struct played_group *group)
{
	const struct played_event *newest = played_newest(group);

	for (const struct played_event *event = group->events; event < newest; event++)
		if (is_hardware(event) && is_hardware(newest) && event->pmu != newest->pmu)
			return true;
	return false;
}

int played_open(const struct played_machine *machine, struct played_group *group,
		const struct perf_event_attr *attr)
{
	struct played_event *event = &group->events[group->count++];
	int failure;

	group->linux_version = machine->linux_version;
	*event = (struct played_event){ .attr = *attr, .gives_samples = attr->sample_period };
	/* perf_copy_attr(): a filter with no privilege takes the event's. */
	if (attr->branch_sample_type && !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_PLM_ALL))
		event->attr.branch_sample_type |=
			(attr->exclude_user ? 0U : PERF_SAMPLE_BRANCH_USER) |
			(attr->exclude_kernel ? 0U : PERF_SAMPLE_BRANCH_KERNEL);
	/* perf_allow_kernel() */
	if (machine->is_unprivileged &&
	    (!attr->exclude_kernel || attr->branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL))
		return EACCES;
	/* perf_event_open() */
	if (machine->is_unprivileged && machine->linux_version == LINUX_7_3 &&
	    attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_kernel)
		return EACCES;
	/* perf_event_open() */
	if (attr->inherit != group->events->attr.inherit)
		return EINVAL;
	/* perf_event_alloc() */
	if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ &&
	    machine->linux_version == LINUX_6_1)
		return EINVAL;
	/* perf_swevent_init() and cpu_clock_event_init() */
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->branch_sample_type ? EOPNOTSUPP : 0;
	failure = init_event(machine, group);
	return !failure && mixes_pmus(group) ? EINVAL : failure;
}

int played_try_group(const struct perf_event_attr *attrs, size_t count, uint32_t cpu, void *machine)
{
	struct played_group group = { .cpu = cpu };
	int failure = 0;

	for (size_t i = 0; i < count && !failure; i++)
		failure = played_open(machine, &group, &attrs[i]);
	return failure;
}
