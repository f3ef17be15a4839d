/* SPDX-License-Identifier: MIT */
/*
 * Which events can be sampled precisely. Asking the kernel does not tell: up to Cascade Lake it
 * takes events that never write a PEBS record, and Arm's driver ignores the request.
 */
#include "capture/perf/perf_attr.h"

#include <linux/perf_event.h>

#include "base/compiler.h"
#include "base/words.h"

/* In an Intel code, the event is the low byte, and the mask the next. Above those are flags. */
enum {
	CYCLES = 0x3c,
	FIRST_RETIREMENT_EVENT = 0xc0,
	ANY_MASK = -1,
};

enum family {
	FAMILY_UNKNOWN,
	/* Every event has PEBS, or else the kernel refuses those that lack it. */
	FAMILY_KERNEL_KNOWS,
	/* In these the kernel takes any event, so the tables below decide. */
	FAMILY_SANDY_BRIDGE,
	FAMILY_SILVERMONT,
	FAMILY_GOLDMONT,
};

struct pebs_event {
	int event, mask;
};

/*
 * These are from Intel's event lists, as Linux has them in tools/perf/pmu-events. Each table has
 * only what holds for its whole family, and ends with an event of 0.
 */
static const struct pebs_event sandy_bridge_events[] = {
	{ .event = CYCLES, .mask = 0x00 }, /* the kernel counts them by an event that has PEBS */
	{ .event = 0xc0, .mask = 0x01 },   /* INST_RETIRED.PREC_DIST */
	/* BR_INST_RETIRED: conditional, calls, all, returns, taken */
	{ .event = 0xc4, .mask = 0x01 },
	{ .event = 0xc4, .mask = 0x02 },
	{ .event = 0xc4, .mask = 0x04 },
	{ .event = 0xc4, .mask = 0x08 },
	{ .event = 0xc4, .mask = 0x20 },
	/* BR_MISP_RETIRED: conditional, all, taken */
	{ .event = 0xc5, .mask = 0x01 },
	{ .event = 0xc5, .mask = 0x04 },
	{ .event = 0xc5, .mask = 0x20 },
	/* Loads and stores */
	{ .event = 0xcd, .mask = ANY_MASK },
	{ .event = 0xd0, .mask = ANY_MASK },
	{ .event = 0xd1, .mask = ANY_MASK },
	{ .event = 0xd2, .mask = ANY_MASK },
	{ 0 },
};

static const struct pebs_event silvermont_events[] = {
	{ .event = 0xc4, .mask = ANY_MASK }, /* BR_INST_RETIRED */
	{ .event = 0xc5, .mask = ANY_MASK }, /* BR_MISP_RETIRED */
	{ 0 },
};

static const struct pebs_event goldmont_events[] = {
	{ .event = CYCLES, .mask = 0x00 },   /* the kernel's own choice for precise cycles here */
	{ .event = 0xc0, .mask = 0x00 },     /* INST_RETIRED.ANY_P */
	{ .event = 0xc4, .mask = ANY_MASK }, /* BR_INST_RETIRED */
	{ .event = 0xc5, .mask = ANY_MASK }, /* BR_MISP_RETIRED */
	{ .event = 0xd0, .mask = ANY_MASK }, /* MEM_UOPS_RETIRED */
	{ .event = 0xd1, .mask = ANY_MASK }, /* MEM_LOAD_UOPS_RETIRED */
	{ 0 },
};

static bool is_listed(const char *model, const char *list)
{
	for (struct word rest = word_of(list); rest.text;)
		if (word_is(word_split(&rest, ' '), model))
			return true;
	return false;
}

/* The names are those of intel_pmu_init(). "skylake" reaches to Cascade Lake and Comet Lake. */
static enum family family_of(const char *model)
{
	struct word name = word_of(model);

	if (word_take_suffix(&name, "_hybrid") ||
	    is_listed(model,
		      "core2 nehalem westmere icelake sapphire_rapids granite_rapids panthercove "
		      "goldmont_plus Tremont gracemont crestmont darkmont"))
		return FAMILY_KERNEL_KNOWS;
	if (is_listed(model, "sandybridge ivybridge haswell broadwell skylake"))
		return FAMILY_SANDY_BRIDGE;
	if (is_listed(model, "silvermont knights-landing"))
		return FAMILY_SILVERMONT;
	return strcmp(model, "goldmont") == 0 ? FAMILY_GOLDMONT : FAMILY_UNKNOWN;
}

/* Gives 0 for the events whose code differs between models. */
static uint64_t intel_code_of(const struct event_encoding *encoding)
{
	static const uint16_t architectural[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = CYCLES,
		[PERF_COUNT_HW_INSTRUCTIONS] = 0x00c0,
		[PERF_COUNT_HW_CACHE_REFERENCES] = 0x4f2e,
		[PERF_COUNT_HW_CACHE_MISSES] = 0x412e,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x00c4,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0x00c5,
		[PERF_COUNT_HW_BUS_CYCLES] = 0x013c,
	};
	uint32_t config = (uint32_t)encoding->config[0];

	if (encoding->type == PERF_TYPE_HARDWARE)
		return config < COUNT_OF(architectural) ? architectural[config] : 0;
	return encoding->type == PERF_TYPE_HW_CACHE ? 0 : config;
}

static bool is_in_table(const struct pebs_event *table, uint64_t code)
{
	for (; table->event && code <= UINT16_MAX; table++)
		if (table->event == (int)(code & 0xff) &&
		    (table->mask == ANY_MASK || table->mask == (int)(code >> 8)))
			return true;
	return false;
}

enum precision_support precision_support_of(const struct event_encoding *encoding)
{
	static const struct pebs_event *const tables[] = {
		[FAMILY_SANDY_BRIDGE] = sandy_bridge_events,
		[FAMILY_SILVERMONT] = silvermont_events,
		[FAMILY_GOLDMONT] = goldmont_events,
	};
	const struct pmu *pmu = encoding->pmu;
	enum family family = pmu && pmu->model ? family_of(pmu->model) : FAMILY_UNKNOWN;
	uint64_t code = intel_code_of(encoding);

	if (!encoding->is_core || (pmu && !pmu->heeds_precision))
		return PRECISION_IMPOSSIBLE;
	if (family == FAMILY_UNKNOWN)
		return PRECISION_UNKNOWN;
	if (family == FAMILY_KERNEL_KNOWS || is_in_table(tables[family], code))
		return PRECISION_KNOWN;
	/* These cores write a PEBS record only for what is counted as an instruction retires. */
	return family == FAMILY_SANDY_BRIDGE && code && (code & 0xff) < FIRST_RETIREMENT_EVENT
		       ? PRECISION_IMPOSSIBLE
		       : PRECISION_UNKNOWN;
}
