/* SPDX-License-Identifier: MIT */
/* arch/x86/events/amd/{core,ibs,lbr}.c */
#include <errno.h>

#include "base/compiler.h"
#include "counters.h"
#include "machines.h"

enum {
	IBS_OP_TYPE = 11,
	CYCLES = 0x76,
	MICRO_OPS = 0xc1,
	IBS_COUNTS_MICRO_OPS = 1 << 19,
	IBS_SOFTWARE_FILTER = 1, /* in config2 */
};

/* forward_event_to_ibs(). Its ENOENT sends perf_init_event() on to the event's new type, if any. */
static int forward_to_ibs(struct perf_event_attr *attr)
{
	bool is_raw = attr->type == PERF_TYPE_RAW;

	if (attr->precise_ip > 2)
		return EOPNOTSUPP;
	/* core_pmu_ibs_config() */
	if ((attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES) ||
	    (is_raw && (attr->config == CYCLES || attr->config == MICRO_OPS))) {
		attr->type = IBS_OP_TYPE;
		attr->config = attr->config == MICRO_OPS ? IBS_COUNTS_MICRO_OPS : 0;
	}
	return ENOENT;
}

/* x86_pmu_event_init() and amd_pmu_hw_config() */
static int core_event_init(const struct played_pmu *pmu, struct played_group *group)
{
	/* amd_zen2_perfmon_event_map */
	static const uint64_t generic[PERF_COUNT_HW_MAX] = { CYCLES, 0xc0, 0xff60,
							     0x0964, 0xc2, 0xc3 };
	struct played_event *event = played_newest(group);
	struct perf_event_attr *attr = &event->attr;
	const struct played_event *collected[MAX_PLAYED_GROUP];
	size_t count;

	if (attr->type != PERF_TYPE_RAW && attr->type != PERF_TYPE_HARDWARE)
		return ENOENT;
	if (attr->precise_ip)
		return forward_to_ibs(attr);
	/* amd_pmu_lbr_setup_filter() has no call-stack mode. */
	if (attr->branch_sample_type &&
	    (!pmu->lbr_depth || attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return EOPNOTSUPP;
	event->code = attr->type == PERF_TYPE_RAW        ? attr->config
		      : attr->config < COUNT_OF(generic) ? generic[attr->config]
							 : 0;
	if (!event->code)
		return ENOENT;
	event->counters = (UINT64_C(1) << pmu->counters) - 1;
	event->gives_branches = attr->branch_sample_type;
	return played_x86_group_fits(group, collected, &count) ? 0 : EINVAL;
}

/* perf_ibs_init() */
static int ibs_event_init(const struct played_pmu *pmu, struct played_group *group)
{
	struct played_event *event = played_newest(group);
	const struct perf_event_attr *attr = &event->attr;
	bool can_exclude = group->linux_version >= LINUX_7_3 && attr->config2 & IBS_SOFTWARE_FILTER;

	if (attr->type != pmu->type)
		return ENOENT;
	/* 6.1 has no such check, and gives empty stacks. */
	if (attr->branch_sample_type && group->linux_version > LINUX_6_1)
		return EOPNOTSUPP;
	/* Before 7.3 it is PERF_PMU_CAP_NO_EXCLUDE, in perf_try_init_event(). */
	if ((attr->exclude_user || attr->exclude_kernel || attr->exclude_hv) && !can_exclude)
		return EINVAL;
	event->counters = 1;
	event->is_precise = true;
	return attr->sample_period ? 0 : EINVAL;
}

static const char *const core_files[] = {
	"caps/max_precise", "0", "format/event", "config:0-7,32-35", "format/umask",
	"config:8-15",      NULL
};

static const struct played_pmu ibs_op = {
	.name = "ibs_op",
	.type = IBS_OP_TYPE,
	.event_init = ibs_event_init,
	.counters = 1,
	.files = (const char *const[]){ "format/cnt_ctl", "config:19", NULL },
};

#define CORE                                                                                       \
	.name = "cpu", .type = PERF_TYPE_RAW, .event_init = core_event_init, .counters = 6,        \
	.files = core_files

static const struct played_pmu zen_2_core = { CORE }, zen_4_core = { CORE, .lbr_depth = 16 };

const struct played_machine zen_2 = { .name = "Zen 2",
				      .pmus = { &zen_2_core, &ibs_op },
				      .cpu_count = 2 };
const struct played_machine zen_4 = { .name = "Zen 4",
				      .pmus = { &zen_4_core, &ibs_op },
				      .cpu_count = 2 };
