/* SPDX-License-Identifier: MIT */
#include "model/events.h"

#include <string.h>

#include "base/compiler.h"

/* The accesses to one of perf's caches, and their misses. */
/* clang-format off */
#define CACHE_EVENTS(name, plural, cache, operation) \
	{ name plural, EVENT_TYPE_CACHE, (cache) | (operation) << 8 }, \
	{ name "-misses", EVENT_TYPE_CACHE, (cache) | (operation) << 8 | 1 << 16 }
/* clang-format on */

const struct generic_event generic_events[] = {
	{ .name = "cycles", .type = EVENT_TYPE_HARDWARE, .config = 0 },
	{ .name = "cpu-cycles", .type = EVENT_TYPE_HARDWARE, .config = 0 },
	{ .name = "instructions", .type = EVENT_TYPE_HARDWARE, .config = EVENT_INSTRUCTIONS },
	{ .name = "cache-references", .type = EVENT_TYPE_HARDWARE, .config = 2 },
	{ .name = "cache-misses", .type = EVENT_TYPE_HARDWARE, .config = 3 },
	{ .name = "branches", .type = EVENT_TYPE_HARDWARE, .config = EVENT_BRANCHES },
	{ .name = "branch-instructions", .type = EVENT_TYPE_HARDWARE, .config = EVENT_BRANCHES },
	{ .name = "branch-misses", .type = EVENT_TYPE_HARDWARE, .config = 5 },
	{ .name = "bus-cycles", .type = EVENT_TYPE_HARDWARE, .config = 6 },
	{ .name = "stalled-cycles-frontend", .type = EVENT_TYPE_HARDWARE, .config = 7 },
	{ .name = "stalled-cycles-backend", .type = EVENT_TYPE_HARDWARE, .config = 8 },
	{ .name = "ref-cycles", .type = EVENT_TYPE_HARDWARE, .config = 9 },
	{ .name = "cpu-clock", .type = EVENT_TYPE_SOFTWARE, .config = 0 },
	{ .name = "task-clock", .type = EVENT_TYPE_SOFTWARE, .config = EVENT_TASK_CLOCK },
	{ .name = "page-faults", .type = EVENT_TYPE_SOFTWARE, .config = 2 },
	{ .name = "context-switches", .type = EVENT_TYPE_SOFTWARE, .config = 3 },
	{ .name = "cpu-migrations", .type = EVENT_TYPE_SOFTWARE, .config = 4 },
	{ .name = "minor-faults", .type = EVENT_TYPE_SOFTWARE, .config = 5 },
	{ .name = "major-faults", .type = EVENT_TYPE_SOFTWARE, .config = 6 },
	{ .name = "alignment-faults", .type = EVENT_TYPE_SOFTWARE, .config = 7 },
	{ .name = "emulation-faults", .type = EVENT_TYPE_SOFTWARE, .config = 8 },
	{ .name = "dummy", .type = EVENT_TYPE_SOFTWARE, .config = EVENT_DUMMY },
	{ .name = "faults", .type = EVENT_TYPE_SOFTWARE, .config = 2 },
	{ .name = "cs", .type = EVENT_TYPE_SOFTWARE, .config = 3 },
	{ .name = "migrations", .type = EVENT_TYPE_SOFTWARE, .config = 4 },
	CACHE_EVENTS("L1-dcache-load", "s", 0, 0),
	CACHE_EVENTS("L1-dcache-store", "s", 0, 1),
	CACHE_EVENTS("L1-dcache-prefetch", "es", 0, 2),
	CACHE_EVENTS("L1-icache-load", "s", 1, 0),
	CACHE_EVENTS("L1-icache-prefetch", "es", 1, 2),
	CACHE_EVENTS("LLC-load", "s", 2, 0),
	CACHE_EVENTS("LLC-store", "s", 2, 1),
	CACHE_EVENTS("LLC-prefetch", "es", 2, 2),
	CACHE_EVENTS("dTLB-load", "s", 3, 0),
	CACHE_EVENTS("dTLB-store", "s", 3, 1),
	CACHE_EVENTS("iTLB-load", "s", 4, 0),
	CACHE_EVENTS("branch-load", "s", 5, 0),
	CACHE_EVENTS("node-load", "s", 6, 0),
	CACHE_EVENTS("node-store", "s", 6, 1),
	{ 0 },
};

const char *generic_event_name(uint32_t type, uint64_t config)
{
	/* On a hybrid CPU the high half says which cores count it. */
	if (type == EVENT_TYPE_HARDWARE || type == EVENT_TYPE_CACHE)
		config = (uint32_t)config;
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->type == type && event->config == config)
			return event->name;
	return NULL;
}

struct word event_take_modifiers(struct word *name)
{
	struct word rest = *name,
		    last = word_split_last(&rest, memchr(name->text, '/', name->size) ? '/' : ':');

	if (!rest.text || word_span(last, "ukhpPSGHIDWe") != last.size)
		return (struct word){ 0 };
	*name = rest;
	return last;
}

/* Gives "cycles" for "cpu_core/cycles/upp". */
static struct word name_within_pmu(const struct pebt_event *event)
{
	struct word rest = word_of(event->name);

	word_split(&rest, '/');
	return word_split(&rest, '/');
}

bool events_differ_by_core_type(const struct pebt_event *a, const struct pebt_event *b)
{
	struct word name = name_within_pmu(a), other = name_within_pmu(b);

	if (a->privilege != b->privilege || a->branch_source != b->branch_source ||
	    a->branch_filter != b->branch_filter)
		return false;
	/* A generic event has its PMU's type in bits 32 to 63. Others have a code for each type. */
	if (a->type == b->type && (a->type == EVENT_TYPE_HARDWARE || a->type == EVENT_TYPE_CACHE))
		return (uint32_t)a->config == (uint32_t)b->config && a->config != b->config &&
		       a->config >> 32 && b->config >> 32;
	return a->core_type && b->core_type && strcmp(a->core_type, b->core_type) != 0 &&
	       name.size && name.size == other.size &&
	       memcmp(name.text, other.text, name.size) == 0;
}

const char *branch_type_name(unsigned type)
{
	static const char *const names[BRANCH_TYPE_COUNT] = {
		NULL,  "cond",    "jump",   "ind_jump",  "call",     "ind_call",
		"ret", "syscall", "sysret", "cond_call", "cond_ret", "eret",
		"irq", "serror",  "no_tx",  "other",
	};

	return type < BRANCH_TYPE_COUNT ? names[type] : NULL;
}

bool event_has_software_branches(const struct pebt_event *event)
{
	/* perf has a dummy event too, which inherits the request for branches. */
	return event->branch_source == PEBT_BRANCHES_STEPPED ||
	       (event->branch_source && event->type == EVENT_TYPE_SOFTWARE &&
		event->config == EVENT_DUMMY && !event->perf_attr.size);
}

bool recording_has_threads(const struct pebt_recording *recording)
{
	for (uint32_t i = 0; i < recording->event_count; i++)
		if (event_is_counted(recording->events[i]) &&
		    !(recording->events[i]->details & PEBT_BY_THREAD))
			return false;
	return true;
}

bool recording_has_contexts(const struct pebt_recording *recording)
{
	for (uint32_t i = 0; i < recording->event_count; i++)
		if (recording->events[i]->details & PEBT_BY_CONTEXT)
			return true;
	return false;
}

bool recording_has_counts(const struct pebt_recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++)
		if (event_is_counted(recording->events[i]))
			return true;
	return false;
}

bool event_counts_by_thread(const struct pebt_event *event)
{
	enum {
		FLAGS_OFFSET = 40,
		INHERIT = 1 << 1,
	};

	return event->perf_attr.size > FLAGS_OFFSET &&
	       event->perf_attr.data[FLAGS_OFFSET] & INHERIT;
}

bool event_has_user_branches_only(const struct pebt_event *event)
{
	uint64_t levels = event->branch_filter & BRANCH_FILTER_LEVELS;

	/* A filter with no privilege level of its own takes the event's. */
	if (levels)
		return levels & BRANCH_FILTER_USER && !(levels & BRANCH_FILTER_KERNEL);
	return event->privilege & PEBT_COUNTS_USER && !(event->privilege & PEBT_COUNTS_KERNEL);
}

bool event_has_unfiltered_hardware_stacks(const struct pebt_event *event)
{
	return event->branch_source == PEBT_BRANCHES_STACK && !event_has_software_branches(event) &&
	       event->branch_filter & BRANCH_FILTER_ANY &&
	       !(event->branch_filter & BRANCH_FILTER_CALL_STACK);
}

bool event_has_stacks_wherever_it_counts(const struct pebt_event *event)
{
	uint64_t levels = event->branch_filter & (BRANCH_FILTER_USER | BRANCH_FILTER_KERNEL);

	return !levels ||
	       ((levels & BRANCH_FILTER_USER || !(event->privilege & PEBT_COUNTS_USER)) &&
		(levels & BRANCH_FILTER_KERNEL || !(event->privilege & PEBT_COUNTS_KERNEL)));
}

const char *event_why_no_ranges(const struct pebt_event *event)
{
	if (event->branch_source == PEBT_BRANCHES_TRACE)
		return NULL;
	if (event->branch_filter & BRANCH_FILTER_CALL_STACK)
		return "its stacks are in call-stack mode, so they hold open calls, not recent "
		       "branches";
	if (!(event->branch_filter & BRANCH_FILTER_ANY) &&
	    (event->branch_source != PEBT_BRANCHES_STACK ||
	     !branch_filter_names_no_kind(event->branch_filter)))
		return "its branch filter leaves out some kinds of branch (perf keeps all with -b)";
	return NULL;
}

static enum event_unit unit_of_raw_event(const char *vendor, uint64_t code)
{
	bool is_intel = strcmp(vendor, "GenuineIntel") == 0,
	     is_amd = strcmp(vendor, "AuthenticAMD") == 0;

	/* INST_RETIRED.ANY_P and .PREC_DIST; ex_ret_instr */
	if ((is_intel && (code == 0x00c0 || code == 0x01c0)) || (is_amd && code == 0x00c0))
		return UNIT_INSTRUCTIONS;
	/* BR_INST_RETIRED.ALL_BRANCHES and .ALL_BRANCHES_PEBS; ex_ret_brn */
	if ((is_intel && (code == 0x00c4 || code == 0x04c4)) || (is_amd && code == 0x00c2))
		return UNIT_BRANCHES;
	/* BR_INST_RETIRED.NEAR_TAKEN; ex_ret_brn_tkn */
	if ((is_intel && code == 0x20c4) || (is_amd && code == 0x00c4))
		return UNIT_TAKEN_BRANCHES;
	return UNIT_OTHER;
}

enum event_unit event_unit_of(const struct pebt_event *event, const struct pebt_cpu *cpu)
{
	uint32_t generic = (uint32_t)event->config;

	if (event->branch_source == PEBT_BRANCHES_STACK && event_has_software_branches(event))
		return UNIT_TAKEN_BRANCHES;
	if (event->type == EVENT_TYPE_HARDWARE)
		return generic == EVENT_INSTRUCTIONS ? UNIT_INSTRUCTIONS
		       : generic == EVENT_BRANCHES   ? UNIT_BRANCHES
						     : UNIT_OTHER;
	return event->type == EVENT_TYPE_RAW && cpu->vendor
		       ? unit_of_raw_event(cpu->vendor, event->config)
		       : UNIT_OTHER;
}
