/* SPDX-License-Identifier: MIT */
/* arch/x86/events/intel/{core,ds}.c, and the msr PMU. */
#include <errno.h>

#include "base/compiler.h"
#include "counters.h"
#include "machines.h"

enum {
	CYCLES = 0x003c,
	INSTRUCTIONS = 0x00c0,
	BRANCHES = 0x00c4,
	REFERENCE_CYCLES = 0x0300,
	LOAD_LATENCY = 0x01cd,
	LOADS_AUX = 0x8203,
	OFFCORE_RESPONSE = 0x01b7,
};

/* Masks for what a constraint compares. The flags are edge, any, inv and cmask. */
#define EVENT UINT64_C(0xff)
#define UEVENT UINT64_C(0xffff)
#define FLAGS UINT64_C(0xffa40000)

/* A list of them ends with one that has no counters. */
struct constraint {
	uint64_t code, mask, counters;
};

struct intel_model {
	unsigned max_precise;
	const struct constraint *pebs_constraints;
	bool has_pebs_for_all; /* PMU_FL_PEBS_ALL */
	bool needs_loads_aux;  /* PMU_FL_MEM_LOADS_AUX */
	bool has_bts;
	uint64_t least_period, least_period_at_level_3;           /* x86_pmu.limit_period */
	uint64_t (*precise_cycles)(unsigned level);               /* x86_pmu.pebs_aliases */
	uint64_t (*at_level_3)(uint64_t code, uint64_t counters); /* .get_event_constraints */
	const uint16_t *pebs_events; /* if the kernel lets others through too; it ends with 0 */
};

/* intel_nehalem_pebs_event_constraints, in part */
static const struct constraint nhm_pebs[] = {
	{ 0x100b, UEVENT | FLAGS, 0xf },
	{ 0xc0, EVENT | FLAGS, 0xf },
	{ 0xc4, EVENT | FLAGS, 0xf },
	{ 0x108000c0, UEVENT | FLAGS, 0xf },
	{ 0 },
};

/* intel_skl_pebs_event_constraints. The last one takes every event without flags. */
static const struct constraint skl_pebs[] = {
	{ 0x01c0, UEVENT | FLAGS, 0x2 },
	{ 0x108001c0, UEVENT | FLAGS, 0x2 },
	{ 0x108000c0, UEVENT | FLAGS, 0xf },
	{ 0, FLAGS, 0xf },
	{ 0 },
};

/* Those of the tests' events that have "PEBS" in tools/perf/pmu-events/arch/x86/skylake. */
static const uint16_t skl_pebs_events[] = { 0x01c0, 0x04c4, 0x20c4, 0x04c5,
					    0x01cd, 0x81d0, 0x82d0, 0 };

/* intel_icl_pebs_event_constraints */
static const struct constraint icl_pebs[] = {
	{ LOAD_LATENCY, UEVENT | FLAGS, 0xff },
	{ 0xd0, EVENT | FLAGS, 0xf },
	{ 0 },
};

/* intel_glc_pebs_event_constraints */
static const struct constraint glc_pebs[] = {
	{ 0xc0, EVENT | FLAGS, 0xfe },
	{ LOAD_LATENCY, UEVENT | FLAGS, 0xfe },
	{ 0x02cd, UEVENT | FLAGS, 0x1 },
	{ 0xd0, EVENT | FLAGS, 0xf },
	{ 0 },
};

/* intel_grt_pebs_event_constraints */
static const struct constraint grt_pebs[] = {
	{ 0x05d0, UEVENT | FLAGS, 0x3 },
	{ 0x06d0, UEVENT | FLAGS, 0x3f },
	{ 0 },
};

/* intel_pebs_aliases_core2() */
static uint64_t nhm_precise_cycles(unsigned level)
{
	(void)level;
	return 0x108000c0;
}

/* intel_pebs_aliases_skl() */
static uint64_t skl_precise_cycles(unsigned level)
{
	return level < 3 ? 0x108000c0 : 0x108001c0;
}

/* icl_get_event_constraints() */
static uint64_t icl_at_level_3(uint64_t code, uint64_t counters)
{
	return code == INSTRUCTIONS ? FIXED_COUNTER(0) : counters;
}

/* glc_get_event_constraints(), which is spr_get_event_constraints() in 6.1 */
static uint64_t glc_at_level_3(uint64_t code, uint64_t counters)
{
	return code == INSTRUCTIONS ? FIXED_COUNTER(0) : counters & 1;
}

/* tnt_get_event_constraints() */
static uint64_t tnt_at_level_3(uint64_t code, uint64_t counters)
{
	(void)counters;
	return code == INSTRUCTIONS ? FIXED_COUNTER(0) | 1 : 1;
}

/* intel_pmu_init() */
static const struct intel_model nhm = { .max_precise = 2,
					.pebs_constraints = nhm_pebs,
					.has_bts = true,
					.least_period = 32,
					.precise_cycles = nhm_precise_cycles },
				skl = { .max_precise = 3,
					.pebs_constraints = skl_pebs,
					.has_bts = true,
					.precise_cycles = skl_precise_cycles,
					.pebs_events = skl_pebs_events },
				icl = { .max_precise = 3,
					.pebs_constraints = icl_pebs,
					.has_pebs_for_all = true,
					.has_bts = true,
					.at_level_3 = icl_at_level_3 },
				glc = { .max_precise = 3,
					.pebs_constraints = glc_pebs,
					.has_pebs_for_all = true,
					.needs_loads_aux = true,
					.least_period_at_level_3 = 128,
					.at_level_3 = glc_at_level_3 },
				grt = { .max_precise = 3,
					.pebs_constraints = grt_pebs,
					.has_pebs_for_all = true,
					.least_period_at_level_3 = 128,
					.at_level_3 = tnt_at_level_3 };

/* x86_setup_perfctr() with intel_perfmon_event_map. Of the cache events, only LLC's are played. */
static uint64_t code_of(const struct perf_event_attr *attr)
{
	static const uint64_t generic[PERF_COUNT_HW_MAX] = {
		CYCLES,   INSTRUCTIONS, 0x4f2e, 0x412e,
		BRANCHES, 0x00c5,       0x013c, [PERF_COUNT_HW_REF_CPU_CYCLES] = REFERENCE_CYCLES
	};

	if (attr->type == PERF_TYPE_HW_CACHE)
		return (attr->config & 0xff) == PERF_COUNT_HW_CACHE_LL ? OFFCORE_RESPONSE : 0;
	if (attr->type == PERF_TYPE_HARDWARE)
		return attr->config < COUNT_OF(generic) ? generic[attr->config] : 0;
	return attr->config & (UEVENT | FLAGS);
}

/* x86_get_event_constraints(), for the events that have a fixed counter */
static uint64_t usual_counters(const struct played_pmu *pmu, uint64_t code)
{
	uint64_t general = (UINT64_C(1) << pmu->counters) - 1;

	if (code == REFERENCE_CYCLES)
		return FIXED_COUNTER(2);
	return general | (code == INSTRUCTIONS ? FIXED_COUNTER(0) : 0) |
	       (code == CYCLES ? FIXED_COUNTER(1) : 0);
}

/* intel_pebs_constraints() */
static uint64_t pebs_counters(const struct played_pmu *pmu, uint64_t code)
{
	const struct intel_model *model = pmu->model;

	for (const struct constraint *each = model->pebs_constraints; each->counters; each++)
		if ((code & each->mask) == each->code)
			return each->counters;
	return model->has_pebs_for_all ? usual_counters(pmu, code) : 0;
}

static bool writes_pebs_records(const struct intel_model *model, uint64_t code)
{
	for (const uint16_t *each = model->pebs_events; each && *each; each++)
		if (*each == code)
			return true;
	return !model->pebs_events;
}

static void set_up_pebs(const struct played_pmu *pmu, struct played_event *event)
{
	const struct intel_model *model = pmu->model;

	if (event->code == CYCLES && model->precise_cycles)
		event->code = model->precise_cycles(event->attr.precise_ip);
	else
		event->gives_samples = writes_pebs_records(model, event->code);
	event->is_precise = true;
	event->counters = pebs_counters(pmu, event->code);
	if (event->attr.precise_ip == 3 && model->at_level_3)
		event->counters = model->at_level_3(event->code, event->counters);
}

/* x86_pmu_hw_config() and intel_pmu_bts_config() */
static int check_attr(const struct played_pmu *pmu, const struct played_event *event)
{
	const struct intel_model *model = pmu->model;
	const struct perf_event_attr *attr = &event->attr;
	uint64_t period = attr->freq ? 0 : attr->sample_period;

	if (attr->precise_ip > model->max_precise)
		return EOPNOTSUPP;
	if (attr->precise_ip && !attr->sample_period)
		return EINVAL;
	if (period && (period < model->least_period ||
		       (attr->precise_ip == 3 && period < model->least_period_at_level_3)))
		return EINVAL;
	if (!event->code)
		return ENOENT;
	if (event->code == BRANCHES && period == 1 &&
	    (!model->has_bts || !attr->exclude_kernel || attr->precise_ip))
		return EOPNOTSUPP;
	/* intel_pmu_setup_lbr_filter() */
	return attr->branch_sample_type && !pmu->lbr_depth ? EOPNOTSUPP : 0;
}

/* intel_pmu_hw_config() */
static bool lacks_loads_aux(const struct intel_model *model, struct played_group *group)
{
	const struct played_event *newest = played_newest(group);

	for (const struct played_event *event = group->events; event < newest; event++)
		if (event->code == LOADS_AUX)
			return false;
	return model->needs_loads_aux && newest->code == LOAD_LATENCY &&
	       newest->attr.sample_type & PERF_SAMPLE_DATA_SRC;
}

/* intel_shared_regs_constraints(): a core has one register for the branch filter. */
static bool share_a_filter(const struct played_event *const *events, size_t count)
{
	uint64_t filter = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t own = events[i]->attr.branch_sample_type;

		if (own && filter && own != filter)
			return false;
		filter |= own;
	}
	return true;
}

/* x86_pmu_event_init() */
static int core_event_init(const struct played_pmu *pmu, struct played_group *group)
{
	struct played_event *event = played_newest(group);
	const struct played_event *collected[MAX_PLAYED_GROUP];
	uint32_t type = event->attr.type;
	size_t count;
	int failure;

	if ((type != pmu->type && type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE) ||
	    !played_pmu_has_cpu(pmu, group->cpu))
		return ENOENT;
	event->code = code_of(&event->attr);
	failure = check_attr(pmu, event);
	if (failure)
		return failure;
	if (lacks_loads_aux(pmu->model, group))
		return ENODATA;
	event->counters = usual_counters(pmu, event->code);
	event->gives_branches = event->attr.branch_sample_type;
	if (event->attr.precise_ip)
		set_up_pebs(pmu, event);
	return played_x86_group_fits(group, collected, &count) && share_a_filter(collected, count)
		       ? 0
		       : EINVAL;
}

/* msr_event_init(), and PERF_PMU_CAP_NO_EXCLUDE in perf_try_init_event() */
static int msr_event_init(const struct played_pmu *pmu, struct played_group *group)
{
	const struct perf_event_attr *attr = &played_newest(group)->attr;

	if (attr->type != pmu->type)
		return ENOENT;
	return attr->sample_period || attr->exclude_user || attr->exclude_kernel ? EINVAL : 0;
}

#define FILES(model_name, max_precise, ...)                                                        \
	(const char *const[])                                                                      \
	{                                                                                          \
		"caps/pmu_name", model_name, "caps/max_precise", max_precise, "format/event",      \
			"config:0-7", "format/umask", "config:8-15", "format/inv", "config:23",    \
			"format/cmask", "config:24-31", "format/ldlat", "config1:0-15",            \
			__VA_ARGS__, NULL                                                          \
	}
#define HSW_MEMORY                                                                                 \
	"events/mem-loads", "event=0xcd,umask=0x1,ldlat=3", "events/mem-stores",                   \
		"event=0xd0,umask=0x82"
#define GLC_MEMORY                                                                                 \
	"events/mem-loads", "event=0xcd,umask=0x1,ldlat=3", "events/mem-stores",                   \
		"event=0xcd,umask=0x2", "events/mem-loads-aux", "event=0x03,umask=0x82"
#define GRT_MEMORY                                                                                 \
	"events/mem-loads", "event=0xd0,umask=0x5,ldlat=3", "events/mem-stores",                   \
		"event=0xd0,umask=0x6"

#define ONLY_CORE .name = "cpu", .type = PERF_TYPE_RAW, .event_init = core_event_init

static const struct played_pmu msr = {
	.name = "msr",
	.type = 12,
	.event_init = msr_event_init,
	.files = (const char *const[]){ "format/event", "config:0-63", "events/aperf", "event=0x01",
					NULL },
};

static const struct played_pmu nhm_core = {
	ONLY_CORE,
	.model = &nhm,
	.counters = 4,
	.lbr_depth = 16,
	.files = FILES("nehalem", "2", "events/mem-loads", "event=0x0b,umask=0x10,ldlat=3"),
};
static const struct played_pmu skl_core = {
	ONLY_CORE,
	.model = &skl,
	.counters = 4,
	.lbr_depth = 32,
	.files = FILES("skylake", "3", HSW_MEMORY),
};
static const struct played_pmu icl_core = {
	ONLY_CORE,
	.model = &icl,
	.counters = 8,
	.lbr_depth = 32,
	.files = FILES("icelake", "3", HSW_MEMORY),
};
static const struct played_pmu spr_core = {
	ONLY_CORE,
	.model = &glc,
	.counters = 8,
	.lbr_depth = 32,
	.files = FILES("sapphire_rapids", "3", GLC_MEMORY),
};

static const struct played_pmu adl_core = {
	.name = "cpu_core",
	.type = PERF_TYPE_RAW,
	.cpu_count = 4,
	.event_init = core_event_init,
	.model = &glc,
	.counters = 8,
	.lbr_depth = 32,
	.files = FILES("alderlake_hybrid", "3", GLC_MEMORY),
};

static const struct played_pmu adl_atom = {
	.name = "cpu_atom",
	.type = 10,
	.first_cpu = 4,
	.cpu_count = 8,
	.event_init = core_event_init,
	.model = &grt,
	.counters = 6,
	.lbr_depth = 32,
	.files = FILES("alderlake_hybrid", "3", GRT_MEMORY),
};

#define INTEL(title, cpus, ...)                                                                    \
	{                                                                                          \
		.name = title, .pmus = { __VA_ARGS__ }, .cpu_count = cpus, .is_intel = true        \
	}

const struct played_machine no_pmu = INTEL("a virtual machine", 2, &msr);
const struct played_machine nehalem = INTEL("Nehalem", 2, &nhm_core, &msr);
const struct played_machine skylake = INTEL("Skylake", 2, &skl_core, &msr);
const struct played_machine ice_lake = INTEL("Ice Lake", 2, &icl_core, &msr);
const struct played_machine sapphire_rapids = INTEL("Sapphire Rapids", 2, &spr_core, &msr);
const struct played_machine alder_lake = INTEL("Alder Lake", 12, &adl_core, &adl_atom, &msr);
