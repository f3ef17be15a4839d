/* SPDX-License-Identifier: MIT */
/* perf's generic events and branch filters, in whose terms a trace describes every event. */
#ifndef MODEL_EVENTS_H
#define MODEL_EVENTS_H

#include <pebt/recording.h>
#include <stdbool.h>

#include "base/words.h"

enum {
	EVENT_TYPE_HARDWARE = 0,
	EVENT_TYPE_SOFTWARE = 1,
	EVENT_TYPE_TRACEPOINT = 2,
	EVENT_TYPE_CACHE = 3,
	EVENT_TYPE_RAW = 4,
	EVENT_TYPE_BREAKPOINT = 5,

	EVENT_CYCLES = 0,           /* hardware */
	EVENT_INSTRUCTIONS = 1,     /* hardware */
	EVENT_BRANCHES = 4,         /* hardware */
	EVENT_REFERENCE_CYCLES = 9, /* hardware */
	EVENT_TASK_CLOCK = 1,       /* software */
	EVENT_DUMMY = 9,            /* software */
};

/* Bits of pebt_event.branch_filter. */
enum {
	BRANCH_FILTER_USER = 1 << 0,
	BRANCH_FILTER_KERNEL = 1 << 1,
	BRANCH_FILTER_HYPERVISOR = 1 << 2,
	BRANCH_FILTER_ANY = 1 << 3,
	BRANCH_FILTER_ANY_CALL = 1 << 4,
	BRANCH_FILTER_ANY_RETURN = 1 << 5,
	BRANCH_FILTER_CALL_STACK = 1 << 11,
	BRANCH_FILTER_NO_FLAGS = 1 << 14,
	BRANCH_FILTER_NO_CYCLES = 1 << 15,
	BRANCH_FILTER_TYPE_SAVE = 1 << 16,
	BRANCH_FILTER_HW_INDEX = 1 << 17,
	BRANCH_FILTER_PRIVILEGE_SAVE = 1 << 18,
	BRANCH_FILTER_COUNTERS = 1 << 19,

	BRANCH_FILTER_LEVELS = BRANCH_FILTER_USER | BRANCH_FILTER_KERNEL | BRANCH_FILTER_HYPERVISOR,
	/* These choose no kind of branch. */
	BRANCH_FILTER_QUALIFIERS = BRANCH_FILTER_LEVELS | BRANCH_FILTER_NO_FLAGS |
				   BRANCH_FILTER_NO_CYCLES | BRANCH_FILTER_TYPE_SAVE |
				   BRANCH_FILTER_HW_INDEX | BRANCH_FILTER_PRIVILEGE_SAVE |
				   BRANCH_FILTER_COUNTERS,
};

/* perf gives such a filter to the stacks that it makes from an instruction trace. */
static inline bool branch_filter_names_no_kind(uint64_t filter)
{
	return !(filter & ~(uint64_t)BRANCH_FILTER_QUALIFIERS);
}

/* More of perf's bits in pebt_branch.flags. */
enum {
	SPECULATION_SHIFT = 24,
	SPECULATION_COUNT = 4,
	SPECULATION_WRONG_PATH = 1,
};

#define BRANCH_NOT_TAKEN (UINT64_C(1) << 33)

/* The model's price, which a comparison of modelled cycles needs too. */
enum {
	MISPREDICT_CYCLES = 130
};

/* Values of PEBT_BRANCH_TYPE(). */
enum branch_type {
	BRANCH_UNKNOWN,
	BRANCH_CONDITIONAL,
	BRANCH_JUMP,
	BRANCH_INDIRECT_JUMP,
	BRANCH_CALL,
	BRANCH_INDIRECT_CALL,
	BRANCH_RETURN,
	BRANCH_SYSCALL,
	BRANCH_CONDITIONAL_CALL = 9,
	BRANCH_CONDITIONAL_RETURN,
	BRANCH_FROM_KERNEL,
	BRANCH_TYPE_COUNT = 16
};

static inline bool branch_type_is_call(enum branch_type type)
{
	return type == BRANCH_CALL || type == BRANCH_INDIRECT_CALL ||
	       type == BRANCH_CONDITIONAL_CALL;
}

struct generic_event {
	const char *name;
	uint32_t type, config;
};

/* It ends with a NULL name. Of two names for one event, the usual one is first. */
extern const struct generic_event generic_events[];

/* NULL if it is not a generic event. */
const char *generic_event_name(uint32_t type, uint64_t config);

/*
 * Removes the modifiers from the end of a name such as "cycles:upp" or "cpu/cycles/upp", and
 * returns them.
 */
struct word event_take_modifiers(struct word *name);

/* Whether they are one event of a hybrid CPU, as it was opened on two different core types. */
bool events_differ_by_core_type(const struct pebt_event *a, const struct pebt_event *b);

/* NULL for an unknown type. */
const char *branch_type_name(unsigned type);

static inline const char *event_label(const struct pebt_event *event)
{
	return event->name ? event->name : "unnamed event";
}

/* Whether it counts page faults, whose IP is the instruction that made the access. */
static inline bool event_is_fault(const struct pebt_event *event)
{
	const uint64_t all = 2, minor = 5, major = 6;

	return event->type == EVENT_TYPE_SOFTWARE &&
	       (event->config == all || event->config == minor || event->config == major);
}

/* Whether it counts nanoseconds. */
static inline bool event_is_clock(const struct pebt_event *event)
{
	return event->type == EVENT_TYPE_SOFTWARE && event->config <= EVENT_TASK_CLOCK;
}

/* Whether it counts nanoseconds, or ticks whose rate does not change with the CPU's frequency. */
static inline bool event_counts_time(const struct pebt_event *event)
{
	return event_is_clock(event) || (event->type == EVENT_TYPE_HARDWARE &&
					 (uint32_t)event->config == EVENT_REFERENCE_CYCLES);
}

/* Whether it lacked a counter for over 1% of its time, so that its totals are too low. */
static inline bool event_is_time_shared(const struct pebt_event *event)
{
	return event->time_running < event->time_enabled - event->time_enabled / 100;
}

/* For such an event: the part of its time that it had a counter, rounded down. */
static inline unsigned event_percent_running(const struct pebt_event *event)
{
	return (unsigned)(100 * (double)event->time_running / (double)event->time_enabled);
}

/* Whether the event's branches come from the step source. */
bool event_has_software_branches(const struct pebt_event *event);

/* Whether it has true counts in place of samples. */
static inline bool event_is_counted(const struct pebt_event *event)
{
	return event->branch_source == PEBT_BRANCHES_COUNTED;
}

bool recording_has_counts(const struct pebt_recording *recording);
bool recording_has_contexts(const struct pebt_recording *recording);

static inline bool event_is_cost(const struct pebt_event *event)
{
	return event->details & PEBT_IS_COST;
}

/* The `config1` of an event that is a wait. */
enum wait_kind {
	WAIT_BLOCKED = 0x200, /* asleep, or on a lock, or on I/O */
	WAIT_PREEMPTED,       /* it could have run */
};

/* Shorter waits are stored many to a sample. A longer one has samples that end where the next
 * begins. */
enum {
	SHORTEST_SINGLE_WAIT_NS = 10000000
};

static inline bool event_is_wait(const struct pebt_event *event)
{
	return event->details & PEBT_IS_WAIT;
}

static inline bool event_models_prediction(const struct pebt_event *event)
{
	return event->details & PEBT_MODELS_PREDICTION;
}

/* What must follow any words for its branches. */
static inline const char *prediction_caveat(const struct pebt_event *event)
{
	return event_models_prediction(event) ? ", with modelled mispredicts" : "";
}

/* Whether it has calling contexts and nothing else, as the second event of an ordered trace has. */
static inline bool event_has_only_contexts(const struct pebt_event *event)
{
	return event->details & PEBT_BY_CONTEXT && !event_is_counted(event) &&
	       !event_is_cost(event);
}

/* Whether what it stores are true counts, which a user must not be told are samples. */
static inline bool event_is_exact(const struct pebt_event *event)
{
	return event_is_counted(event) || event->details & (PEBT_BY_CONTEXT | PEBT_IS_COST);
}

/* Whether its samples tell threads apart. The true counts of format 1.1 are of whole processes. */
bool recording_has_threads(const struct pebt_recording *recording);

/* Whether it saw every branch (though --one-in may have thinned them since). */
static inline bool event_has_every_branch(const struct pebt_event *event)
{
	return event->branch_source == PEBT_BRANCHES_TRACE || event_is_counted(event);
}

/* Whether each thread has running totals of its own under one counter's id. */
bool event_counts_by_thread(const struct pebt_event *event);

/* Whether its stacks should hold no branch that starts in the kernel. */
bool event_has_user_branches_only(const struct pebt_event *event);

/* Whether its stacks come from hardware that was asked for every kind of branch. */
bool event_has_unfiltered_hardware_stacks(const struct pebt_event *event);

/* False if it counts in the kernel or in user space, and its stacks leave that out. */
bool event_has_stacks_wherever_it_counts(const struct pebt_event *event);

/* Says why the event's stacks give no ranges of straight-line code, or returns NULL if they do. */
const char *event_why_no_ranges(const struct pebt_event *event);

enum event_unit {
	UNIT_OTHER,
	UNIT_INSTRUCTIONS,
	UNIT_BRANCHES,
	UNIT_TAKEN_BRANCHES,
};

/* Whether the event counts all retired instructions, all branches or all taken branches. */
enum event_unit event_unit_of(const struct pebt_event *event, const struct pebt_cpu *cpu);

#endif
