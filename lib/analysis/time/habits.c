/* SPDX-License-Identifier: MIT */
#include "analysis/time/habits.h"

enum {
	FRAMES_OF_A_LOCK = 3,
	LEAST_WAITS_OF_A_HABIT = 10,
};

/* Place 0 is that of the waits that have no stack. KEY_NONE when memory runs out. */
static uint32_t place_of(struct habits *habits, uint32_t stack)
{
	uint64_t key[] = { 0 };
	uint32_t number;

	if (stack == KEY_NONE)
		return 0;
	if (!array_extend(&habits->place_by_stack, (size_t)stack + 1))
		return KEY_NONE;
	if (habits->place_by_stack.items[stack])
		return habits->place_by_stack.items[stack];
	for (uint32_t frame = stack; frame != KEY_NONE;
	     frame = activity_caller(habits->activity, frame))
		*key = hash_word(*key, activity_function(habits->activity, frame) + 1);
	number = key_table_add(&habits->places, &key);
	if (number == KEY_NONE || !array_extend(&habits->typical_stacks, (size_t)number + 2))
		return KEY_NONE;
	habits->typical_stacks.items[number + 1] = stack;
	return habits->place_by_stack.items[stack] = number + 1;
}

bool is_wait_on_lock(const struct activity *activity, uint32_t stack)
{
	static const char *const words[] = { "_lock", "rwlock", "flock", "lockf", "Mutex" };

	for (int depth = 0; depth < FRAMES_OF_A_LOCK && stack != KEY_NONE; depth++) {
		const struct symbol *symbol = activity_place(activity, stack).symbol;

		for (size_t i = 0; symbol && symbol->name && i < COUNT_OF(words); i++)
			if (strstr(symbol->name, words[i]))
				return true;
		stack = activity_caller(activity, stack);
	}
	return false;
}

/* No thread waits for work on a lock, however often it does wait there. */
static void add_idle_place(struct habits *habits, uint32_t place)
{
	uint32_t stack = place ? habits->typical_stacks.items[place] : KEY_NONE;

	if (weight_of(&habits->idle_places, place) || is_wait_on_lock(habits->activity, stack))
		return;
	weights_add(&habits->idle_places, place, 1);
	weights_of_frames(habits->activity, stack, &habits->in_stack);
	array_each (function, &habits->in_stack.used)
		weights_add(&habits->idle_functions, *function, 1);
}

static void add_commonest_place(struct habits *habits, const struct weights *counts)
{
	uint32_t place = weights_heaviest(counts);

	if (weight_of(counts, place) >= LEAST_WAITS_OF_A_HABIT)
		add_idle_place(habits, place);
}

/* A thread waits for work where it waits most often, and where it spends half of a long life. */
static bool learn_from_thread(struct habits *habits, const struct active_thread *thread)
{
	weights_clear(&habits->counts);
	weights_clear(&habits->times);
	array_each (stint, &thread->stints) {
		uint32_t place = stint->state == STATE_BLOCKED ? place_of(habits, stint->stack) : 0;

		if (place == KEY_NONE)
			return false;
		weights_add(&habits->counts, place, place != 0);
		weights_add(&habits->shared_counts, place, place != 0);
		if (stint->state == STATE_BLOCKED && !stint_is_short_wait(stint))
			weights_add(&habits->times, place, stint->ns);
	}
	add_commonest_place(habits, &habits->counts);
	array_each (place, &habits->times.used)
		if (!thread_is_brief(habits->activity, thread) &&
		    2 * weight_of(&habits->times, *place) > thread_end(thread) - thread->start)
			add_idle_place(habits, *place);
	return true;
}

bool habits_learn(struct habits *habits, const struct peers *peers)
{
	bool ok = true;

	weights_clear(&habits->idle_places);
	weights_clear(&habits->idle_functions);
	weights_clear(&habits->shared_counts);
	for (size_t i = 0; ok && i < peers->count; i++)
		ok = learn_from_thread(habits, &peers->threads[i]);
	add_commonest_place(habits, &habits->shared_counts);
	return ok && !(habits->idle_places.failed || habits->idle_functions.failed ||
		       habits->counts.failed || habits->times.failed ||
		       habits->shared_counts.failed || habits->in_stack.failed);
}

bool habits_is_idle(const struct habits *habits, uint32_t stack)
{
	return weight_of(&habits->idle_places,
			 stack == KEY_NONE ? 0 : habits->place_by_stack.items[stack]);
}

void habits_free(struct habits *habits)
{
	weights_free(&habits->idle_places);
	weights_free(&habits->idle_functions);
	weights_free(&habits->counts);
	weights_free(&habits->times);
	weights_free(&habits->shared_counts);
	weights_free(&habits->in_stack);
	key_table_free(&habits->places);
	array_free(&habits->place_by_stack);
	array_free(&habits->typical_stacks);
}
