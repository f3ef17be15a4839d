/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/pairs.h"

#include "capture/step/runtime/requests.h"

/* The target of a retired pair. No branch can go there, and the pair keeps its count. */
#define RETIRED UINT64_MAX

static uint32_t size_of(const struct thread *thread)
{
	return thread->pair_mask / (uint32_t)sizeof(struct pair) + 1;
}

static void set_size(struct thread *thread, uint32_t size)
{
	thread->pair_mask = (size - 1) * (uint32_t)sizeof(struct pair);
}

void pairs_begin(struct thread *thread)
{
	set_size(thread, LEAST_PAIRS);
	thread->pair_count = 0;
}

/* The pair itself, or the free slot for it. */
static struct pair *search(const struct thread *thread, uint32_t tag, uint64_t target)
{
	uint32_t hash = ((uint32_t)target + pair_salt(tag)) * PAIR_MULTIPLIER >> PAIR_SHIFT;
	struct pair *pair = &share_of(thread)->pairs[(hash & thread->pair_mask) / sizeof(*pair)];

	while (pair->tag && (pair->tag != tag || pair->target != target || target == RETIRED))
		pair++;
	return pair;
}

static bool grow(struct thread *thread)
{
	struct pair *pairs = share_of(thread)->pairs;
	size_t bytes = thread->pair_count * sizeof(*pairs);
	struct pair *copy = size_of(thread) < MOST_PAIRS ? map_memory(bytes) : NULL;

	if (!copy)
		return false;
	for (uint32_t slot = 0, count = 0; count < thread->pair_count; slot++) {
		if (pairs[slot].tag) {
			copy[count++] = pairs[slot];
			pairs[slot] = (struct pair){ 0 };
		}
	}
	set_size(thread, 2 * size_of(thread));
	for (uint32_t i = 0; i < thread->pair_count; i++)
		*search(thread, copy[i].tag, copy[i].target) = copy[i];
	system_call(munmap, address_of(copy), bytes);
	return true;
}

/* A second probe costs a mispredict, so the table is kept sparse while it can grow. */
static bool is_crowded(const struct thread *thread)
{
	return thread->pair_count > size_of(thread) / (size_of(thread) < MOST_PAIRS ? 6 : 2);
}

/* The supervisor takes the counts, and leaves the table empty. */
static bool start_again(struct thread *thread)
{
	if (!ask(thread, REQUEST_HARVEST))
		return false;
	pairs_begin(thread);
	return true;
}

struct pair *pairs_add(struct thread *thread, uint32_t tag, const struct fragment *target)
{
	const struct pair *limit = &share_of(thread)->pairs[MOST_PAIRS + SPARE_PAIRS / 2];
	struct pair *pair = search(thread, tag, target->pc);

	if (pair->tag)
		return pair;
	if (is_crowded(thread) || pair >= limit) {
		if (!grow(thread) && !start_again(thread))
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
			pair->target = RETIRED;
	}
}
