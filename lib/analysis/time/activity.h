/* SPDX-License-Identifier: MIT */
/* What each thread did when. It grows with the samples. */
#ifndef ANALYSIS_TIME_ACTIVITY_H
#define ANALYSIS_TIME_ACTIVITY_H

#include "base/string_table.h"
#include "model/events.h"
#include "program/stacks/sampled_stacks.h"

enum thread_state {
	STATE_RUNNING,
	STATE_BLOCKED,
	STATE_PREEMPTED,
	STATE_UNSAMPLED, /* it gave no sample and did not wait, so it was most likely in the kernel
			  */
};

/* One sample, or one whole wait. */
struct stint {
	uint64_t end, ns; /* from the origin of its recording */
	uint32_t stack;   /* KEY_NONE if it is not known */
	uint8_t state;
	bool is_pooled; /* it is the sum of short waits, which lay before its end */
};

struct active_thread {
	uint32_t recording;
	int32_t pid, tid;
	const char *comm;           /* at its last sample; may be NULL */
	ARRAY(struct stint) stints; /* by their ends; there is at least one */
	uint64_t start, running_ns;
	bool has_waits; /* they were recorded */
};

/* The threads of one name and recording, which most likely do the same work. */
struct peers {
	const struct active_thread *threads;
	size_t count;
	uint64_t ns; /* the sum of their lives */
};

/* Set the members above `query`, and zero the rest. */
struct activity {
	size_t most_stints;
	bool (*takes)(const struct pebt_recording *recording); /* NULL for all */

	struct pebt_query *query;
	struct sampled_stacks stacks;
	ARRAY(struct active_thread) threads; /* those of one name and recording are together */
	size_t stints;
	uint64_t start, end;

	bool has_losses;

	struct key_table keys;
	struct string_table comms;
};

/* Adds it to the query as an analysis, and asks for the waits. It must not move afterwards. */
int activity_join(struct activity *activity, struct pebt_query *query, struct pebt_error *err);

/* Call after the query has run. False when memory runs out. */
bool activity_finish(struct activity *activity);

/* It then has no threads. */
static inline bool activity_is_too_long(const struct activity *activity)
{
	return activity->stints > activity->most_stints;
}

const char *thread_state_name(enum thread_state state);

static inline uint64_t stint_start(const struct stint *stint)
{
	return stint->end - min_u64(stint->end, stint->ns);
}

/* Such waits are stored up to a tenth of a second late. */
static inline bool stint_is_short_wait(const struct stint *stint)
{
	return (stint->state == STATE_BLOCKED || stint->state == STATE_PREEMPTED) &&
	       (stint->is_pooled || stint->ns < SHORTEST_SINGLE_WAIT_NS);
}

/* The ns of some waits. */
struct waited {
	uint64_t blocked, preempted;
};

static inline void add_waited(struct waited *waited, const struct stint *stint)
{
	*(stint->state == STATE_BLOCKED ? &waited->blocked : &waited->preempted) += stint->ns;
}

/* The function of a stack's innermost frame, as a number below `stacks.ips.groups.count`. */
static inline uint32_t activity_function(const struct activity *activity, uint32_t stack)
{
	return activity->stacks.ips.ips.items[call_tree_node(&activity->stacks.tree, stack).ip]
		.group;
}

/* KEY_NONE for the outermost frame. */
static inline uint32_t activity_caller(const struct activity *activity, uint32_t stack)
{
	return (uint32_t)call_tree_node(&activity->stacks.tree, stack).caller - 1;
}

/* The place of a stack's innermost frame, and all of its function. */
struct symbolized activity_place(const struct activity *activity, uint32_t stack);
struct symbolized activity_whole_function(const struct activity *activity, uint32_t function);

void activity_free(struct activity *activity);

static inline uint64_t thread_end(const struct active_thread *thread)
{
	return thread->stints.items[thread->stints.count - 1].end;
}

/* As one is that a server starts for a single request. */
static inline bool thread_is_brief(const struct activity *activity,
				   const struct active_thread *thread)
{
	return thread_end(thread) - thread->start < (activity->end - activity->start) / 2;
}

#endif
