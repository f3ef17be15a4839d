/* SPDX-License-Identifier: MIT */
/* Where threads wait for work, as against where something holds them up. */
#ifndef ANALYSIS_TIME_HABITS_H
#define ANALYSIS_TIME_HABITS_H

#include "analysis/time/weights.h"

/* A place is a stack, known by its functions alone. Set `activity`, and zero the rest. */
struct habits {
	const struct activity *activity;

	struct weights idle_places, idle_functions;

	struct key_table places;
	u32_array place_by_stack; /* 0 until it is known */
	struct weights counts, times, shared_counts, in_stack;
	u32_array typical_stacks; /* by place */
};

/* Replaces what it has learnt. False when memory runs out. */
bool habits_learn(struct habits *habits, const struct peers *peers);

/* For the stack of one of their waits, which may be KEY_NONE. */
bool habits_is_idle(const struct habits *habits, uint32_t stack);

bool is_wait_on_lock(const struct activity *activity, uint32_t stack);

void habits_free(struct habits *habits);

#endif
