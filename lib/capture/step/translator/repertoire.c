/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/repertoire.h"

enum {
	MOST_BYTES = 1 << 28
};

struct repertoire_item *repertoire_find(struct repertoire *repertoire, uint64_t code,
					uint64_t offset)
{
	const uint64_t key[] = { code, offset };
	struct repertoire_item *item;
	uint32_t number;

	pthread_mutex_lock(&repertoire->lock);
	number = key_table_find(&repertoire->keys, &key);
	item = number < repertoire->items.count ? repertoire->items.items[number] : NULL;
	pthread_mutex_unlock(&repertoire->lock);
	return item;
}

/* Another process may have added it meanwhile. */
static struct repertoire_item *add(struct repertoire *repertoire, uint64_t code, uint64_t offset,
				   const struct passage *passage)
{
	const uint64_t key[] = { code, offset };
	uint32_t number = key_table_add(&repertoire->keys, &key);
	struct repertoire_item *item;

	if (number == KEY_NONE || !array_extend(&repertoire->items, number + 1))
		return NULL;
	if (repertoire->items.items[number])
		return repertoire->items.items[number];
	item = arena_alloc(&repertoire->arena, sizeof(*item));
	if (!item || !(item->passage = passage_copy(passage, &repertoire->arena)))
		return NULL;
	item->offset = offset;
	item->number = number;
	return repertoire->items.items[number] = item;
}

struct repertoire_item *repertoire_add(struct repertoire *repertoire, uint64_t code,
				       uint64_t offset, const struct passage *passage,
				       struct repertoire_item *previous)
{
	struct repertoire_item *item;

	pthread_mutex_lock(&repertoire->lock);
	item = repertoire->arena.size < MOST_BYTES ? add(repertoire, code, offset, passage) : NULL;
	/* A link only ever leads to a later one, so there is no cycle. */
	if (item && previous && previous->number < item->number && !previous->next)
		previous->next = item;
	pthread_mutex_unlock(&repertoire->lock);
	return item;
}
