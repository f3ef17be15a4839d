/* SPDX-License-Identifier: MIT */
#include "model/order_queue.h"

#include <stdalign.h>

enum {
	BLOCK_SIZE = 1 << 18
};

/* A block is used again once all of its records are taken. */
struct queue_block {
	struct queue_block *next_spare;
	size_t used, records;
	alignas(struct queued_record) uint8_t bytes[BLOCK_SIZE];
};

static void release(struct order_queue *queue, struct queue_block *block)
{
	if (block->records || block == queue->filling)
		return;
	block->next_spare = queue->spare;
	queue->spare = block;
	queue->blocks_in_use--;
}

static bool start_block(struct order_queue *queue)
{
	struct queue_block *old = queue->filling, *block = queue->spare;

	if (block)
		queue->spare = block->next_spare;
	else
		block = malloc(sizeof(*block));
	if (!block)
		return false;
	block->used = block->records = 0;
	queue->filling = block;
	queue->blocks_in_use++;
	if (old)
		release(queue, old);
	return true;
}

static void forget_taken(struct order_queue *queue)
{
	queue->pending.count -= queue->taken;
	memmove(queue->pending.items, queue->pending.items + queue->taken,
		queue->pending.count * sizeof(*queue->pending.items));
	queue->taken = 0;
}

bool order_queue_add(struct order_queue *queue, uint64_t time, const void *bytes, size_t size,
		     uint64_t origin)
{
	const size_t alignment = alignof(struct queued_record);
	size_t room = (sizeof(struct queued_record) + size + alignment - 1) / alignment * alignment;
	struct queued_record *record;

	if (queue->taken > queue->pending.count / 2)
		forget_taken(queue);
	if ((!queue->filling || BLOCK_SIZE - queue->filling->used < room) && !start_block(queue))
		return false;
	record = (void *)(queue->filling->bytes + queue->filling->used);
	if (queue->pending.count && time < queue->pending.items[queue->pending.count - 1].key)
		queue->sorted = false;
	if (!array_append(&queue->pending,
			  ((struct sort_item){ .key = time, .value = (uintptr_t)record })))
		return false;
	*record = (struct queued_record){ .block = queue->filling, .origin = origin, .size = size };
	memcpy(record->bytes, bytes, size);
	queue->filling->used += room;
	queue->filling->records++;
	return true;
}

size_t order_queue_size(const struct order_queue *queue)
{
	return queue->blocks_in_use * BLOCK_SIZE;
}

static const struct queued_record *take_first(struct order_queue *queue)
{
	uintptr_t address = (uintptr_t)queue->pending.items[queue->taken++].value;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer when it went in. */
	const struct queued_record *record = (void *)address;

	record->block->records--;
	release(queue, record->block);
	return record;
}

int order_queue_take(struct order_queue *queue, uint64_t limit, const struct queued_record **record)
{
	size_t left = queue->pending.count - queue->taken;

	if (!left)
		return 0;
	if (!queue->sorted && !sort_items(queue->pending.items + queue->taken, left))
		return -1;
	queue->sorted = true;
	if (queue->pending.items[queue->taken].key > limit)
		return 0;
	*record = take_first(queue);
	return 1;
}

void order_queue_free(struct order_queue *queue)
{
	while (queue->taken < queue->pending.count)
		take_first(queue);
	free(queue->filling);
	while (queue->spare) {
		struct queue_block *block = queue->spare;

		queue->spare = block->next_spare;
		free(block);
	}
	array_free(&queue->pending);
	*queue = (struct order_queue){ 0 };
}
