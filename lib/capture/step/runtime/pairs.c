/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/pairs.h"

#include "capture/step/runtime/memory.h"
#include "capture/step/runtime/requests.h"

static uint32_t size_of(const struct thread *thread)
{
	return thread->pair_mask / (uint32_t)sizeof(struct pair) + 1;
}

static bool begin_table(struct thread *thread, uint32_t size)
{
	if (!memory_reserve_pairs(thread, size + SPARE_PAIRS))
		return false;
	thread->pair_mask = (size - 1) * (uint32_t)sizeof(struct pair);
	thread->pair_count = 0;
	return true;
}

bool pairs_begin(struct thread *thread)
{
	return begin_table(thread, LEAST_PAIRS);
}

/* The pair itself, or the free slot for it. */
static struct pair *search(const struct thread *thread, uint32_t tag, uint64_t target)
{
	uint32_t hash = ((uint32_t)target + pair_salt(tag)) * PAIR_MULTIPLIER >> PAIR_SHIFT;
	struct pair *pair = &share_of(thread)->pairs[(hash & thread->pair_mask) / sizeof(*pair)];

	while (pair->tag && (pair->tag != tag || pair->target != target))
		pair++;
	return pair;
}

/* A second probe costs a mispredict, so the table is kept sparse while it can grow. */
static bool is_crowded(const struct thread *thread)
{
	return thread->pair_count > size_of(thread) / (size_of(thread) < MOST_PAIRS ? 6 : 2);
}

/*
 * The supervisor takes the counts and leaves the table empty, so they are in shared memory at every
 * moment. The pairs come back as they are used.
 */
static bool start_again(struct thread *thread)
{
	uint32_t size = size_of(thread);

	return ask(thread, REQUEST_HARVEST) &&
	       ((size < MOST_PAIRS && begin_table(thread, 2 * size)) || begin_table(thread, size));
}

struct pair *pairs_add(struct thread *thread, uint32_t tag, const struct fragment *target)
{
	const struct pair *last = &share_of(thread)->pairs[size_of(thread) + SPARE_PAIRS - 1];
	struct pair *pair = search(thread, tag, target->pc);

	if (pair->tag)
		return pair;
	if (is_crowded(thread) || pair == last) {
		if (!start_again(thread))
			return NULL;
		pair = search(thread, tag, target->pc);
	}
	*pair = (struct pair){ .target = target->pc,
			       .tag = tag,
			       .fragment = target->facts.id,
			       .code = address_of(at_place(target->entrance)) };
	thread->pair_count++;
	return pair;
}

void pairs_retire_stale(struct thread *thread)
{
	struct pair *pair = share_of(thread)->pairs;

	thread->pair_generation = this_process()->pair_generation;
	for (uint32_t count = 0; count < thread->pair_count; pair++) {
		if (!pair->tag)
			continue;
		count++;
		if (!cache_entrance_is_good((uint32_t)(pair->code - address_of(region))))
			pair->target = RETIRED_TARGET;
	}
}
