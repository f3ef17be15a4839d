/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/shadows.h"

enum {
	BUCKET_SHIFT = 9, /* no two live stacks end so near each other */
	/* A stack is taken up about where it was left: a little lower, or after some returns. */
	MOST_DEEPER = 1 << 8,
	BUCKETS_ABOVE = 16,
	MOST_LEFT = 4,

	STACK_ALIGNMENT = 1 << 11, /* of Go's, which it moves by a multiple of that */
};

struct shadow *shadow_create(struct frame first, uint32_t esp)
{
	struct shadow *shadow = calloc(1, sizeof(*shadow));

	first.esp = esp + STACK_REACH;
	first.is_jump = false;
	if (shadow && array_append(&shadow->frames, first))
		return shadow;
	free(shadow);
	return NULL;
}

static size_t count_live(const struct shadow *shadow, uint32_t esp)
{
	size_t count = shadow->frames.count;

	while (count > 1 && is_below(shadow->frames.items[count - 1].esp, esp))
		count--;
	return count;
}

void shadow_unwind(struct shadow *shadow, uint32_t esp)
{
	shadow->frames.count = count_live(shadow, esp);
}

void shadow_free(struct shadow *shadow)
{
	for (struct shadow *next; shadow; shadow = next) {
		next = shadow->interrupted;
		array_free(&shadow->frames);
		free(shadow);
	}
}

static uint64_t bucket_of(struct suspension suspension)
{
	return suspension.goroutine ? (uint64_t)suspension.goroutine << 32
				    : suspension.esp >> BUCKET_SHIFT;
}

/* Whatever was suspended at the same place has ended, since its stack has been used again. */
struct suspension shadows_suspend(struct suspended_shadows *all, struct shadow *shadow,
				  uint32_t esp)
{
	const struct suspension suspension = { .esp = esp,
					       .goroutine = shadow->goroutine,
					       .number = ++all->suspension_count };
	const uint64_t key[] = { bucket_of(suspension) };
	uint32_t bucket = key_table_add(&all->buckets, &key);

	if (bucket == KEY_NONE || !array_extend(&all->shadows, bucket + 1)) {
		shadow_free(shadow);
		return (struct suspension){ 0 };
	}
	shadow_free(all->shadows.items[bucket]);
	all->shadows.items[bucket] = shadow;
	return shadow->suspension = suspension;
}

/* NULL if there is no shadow there. */
static struct shadow **slot_at(const struct suspended_shadows *all, struct suspension place)
{
	const uint64_t key[] = { bucket_of(place) };
	uint32_t bucket = key_table_find(&all->buckets, &key);

	return bucket < all->shadows.count && all->shadows.items[bucket]
		       ? &all->shadows.items[bucket]
		       : NULL;
}

struct shadow *shadows_find(const struct suspended_shadows *all, struct suspension suspension)
{
	struct shadow **slot = slot_at(all, suspension);

	return slot && (*slot)->suspension.number == suspension.number ? *slot : NULL;
}

/* The first frame of a shadow that continues another is not of its own stack. */
static bool has_on_top(const struct shadow *shadow, uint32_t esp, uint32_t function)
{
	size_t count = count_live(shadow, esp);

	return (count > 1 || !shadow->continues) &&
	       are_one_function(shadow->frames.items[count - 1].context.function, function);
}

/*
 * Either the function that changed the stack is under way on it, or the one that it went back to.
 */
static bool is_arrived_at(const struct shadow *shadow, const struct arrival *arrival)
{
	return !is_below(arrival->switched_esp + MOST_DEEPER, shadow->suspension.esp) &&
	       (has_on_top(shadow, arrival->switched_esp, arrival->source) ||
		(!arrival->is_to_entry && has_on_top(shadow, arrival->esp, arrival->target)));
}

/* Go copies a stack to make it larger or smaller, and then returns from its innermost call. */
static bool is_moved_to(struct shadow *shadow, const struct arrival *arrival)
{
	uint32_t esp = shadow_top(shadow)->esp + (uint32_t)sizeof(uint64_t);
	uint32_t distance = arrival->esp - esp;

	if (arrival->is_to_entry || arrival->target & FUNCTION_IS_UNBOUNDED ||
	    shadow->frames.count < 2 || distance % STACK_ALIGNMENT ||
	    !has_on_top(shadow, esp, arrival->target))
		return false;
	array_each (frame, &shadow->frames)
		frame->esp += distance;
	return true;
}

/* Of a handler's shadow it may take the one below, as after siglongjmp(), and frees the rest. */
static struct shadow *take_if_arrived_at(struct shadow **slot, const struct arrival *arrival)
{
	for (struct shadow **link = slot, *shadow; slot && (shadow = *link);
	     link = &shadow->interrupted) {
		if (is_arrived_at(shadow, arrival)) {
			*link = NULL;
			shadow_free(*slot);
			*slot = NULL;
			shadow_unwind(shadow, arrival->switched_esp);
			return shadow;
		}
	}
	return NULL;
}

static struct shadow *take_if_moved(struct shadow **slot, const struct arrival *arrival)
{
	struct shadow *shadow = slot ? *slot : NULL;

	if (!shadow || !is_moved_to(shadow, arrival))
		return NULL;
	*slot = NULL;
	return shadow;
}

static struct shadow *search_left(struct suspended_shadows *all, struct suspension left,
				  const struct arrival *arrival,
				  struct shadow *(*take)(struct shadow **, const struct arrival *))
{
	struct shadow *found = NULL;

	for (int i = 0; !found && i < MOST_LEFT && shadows_find(all, left); i++) {
		struct shadow **slot = slot_at(all, left);

		left = (*slot)->left;
		found = take(slot, arrival);
	}
	return found;
}

struct shadow *shadows_resume(struct suspended_shadows *all, struct suspension left,
			      const struct arrival *arrival)
{
	struct suspension place = { .esp = arrival->switched_esp + MOST_DEEPER };
	struct shadow *found = NULL;

	if (arrival->goroutine) {
		struct shadow **slot =
			slot_at(all, (struct suspension){ .goroutine = arrival->goroutine });

		found = take_if_moved(slot, arrival);
		found = found ? found : take_if_arrived_at(slot, arrival);
	}
	for (int i = 0; !found && i < BUCKETS_ABOVE; i++, place.esp -= 1 << BUCKET_SHIFT)
		found = take_if_arrived_at(slot_at(all, place), arrival);
	if (found || arrival->goroutine)
		return found;
	found = search_left(all, left, arrival, take_if_moved);
	/* longjmp() and exceptions go any distance up a stack. */
	return found ? found : search_left(all, left, arrival, take_if_arrived_at);
}

void shadows_free(struct suspended_shadows *all)
{
	array_each (shadow, &all->shadows)
		shadow_free(*shadow);
	array_free(&all->shadows);
	key_table_free(&all->buckets);
}
