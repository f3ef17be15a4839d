/* SPDX-License-Identifier: MIT */
#include "model/events.h"

const struct generic_event generic_events[] = {
	{ "cycles", EVENT_TYPE_HARDWARE, 0 },
	{ "cpu-cycles", EVENT_TYPE_HARDWARE, 0 },
	{ "instructions", EVENT_TYPE_HARDWARE, 1 },
	{ "cache-references", EVENT_TYPE_HARDWARE, 2 },
	{ "cache-misses", EVENT_TYPE_HARDWARE, 3 },
	{ "branches", EVENT_TYPE_HARDWARE, EVENT_BRANCHES },
	{ "branch-instructions", EVENT_TYPE_HARDWARE, EVENT_BRANCHES },
	{ "branch-misses", EVENT_TYPE_HARDWARE, 5 },
	{ "bus-cycles", EVENT_TYPE_HARDWARE, 6 },
	{ "stalled-cycles-frontend", EVENT_TYPE_HARDWARE, 7 },
	{ "stalled-cycles-backend", EVENT_TYPE_HARDWARE, 8 },
	{ "ref-cycles", EVENT_TYPE_HARDWARE, 9 },
	{ "cpu-clock", EVENT_TYPE_SOFTWARE, 0 },
	{ "task-clock", EVENT_TYPE_SOFTWARE, EVENT_TASK_CLOCK },
	{ "page-faults", EVENT_TYPE_SOFTWARE, 2 },
	{ "context-switches", EVENT_TYPE_SOFTWARE, 3 },
	{ "cpu-migrations", EVENT_TYPE_SOFTWARE, 4 },
	{ "minor-faults", EVENT_TYPE_SOFTWARE, 5 },
	{ "major-faults", EVENT_TYPE_SOFTWARE, 6 },
	{ "dummy", EVENT_TYPE_SOFTWARE, 9 },
	{ 0 },
};

const char *generic_event_name(uint32_t type, uint64_t config)
{
	/* On a hybrid CPU the high half says which cores count it. */
	if (type == EVENT_TYPE_HARDWARE)
		config = (uint32_t)config;
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->type == type && event->config == config)
			return event->name;
	return NULL;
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

bool event_has_user_branches_only(const struct pebt_event *event)
{
	uint64_t levels = event->branch_filter &
			  (BRANCH_FILTER_USER | BRANCH_FILTER_KERNEL | BRANCH_FILTER_HYPERVISOR);

	/* With no level of its own, the filter takes the event's. */
	if (levels)
		return levels & BRANCH_FILTER_USER && !(levels & BRANCH_FILTER_KERNEL);
	return event->privilege & PEBT_COUNTS_USER && !(event->privilege & PEBT_COUNTS_KERNEL);
}

bool event_has_unfiltered_hardware_stacks(const struct pebt_event *event)
{
	return event->branch_source == PEBT_BRANCHES_STACK &&
	       event->branch_filter & BRANCH_FILTER_ANY &&
	       !(event->branch_filter & BRANCH_FILTER_CALL_STACK);
}
