/* SPDX-License-Identifier: MIT */
/*
 * Puts records in time order, in bounded memory. Records with equal times keep their order.
 * A zeroed queue is empty.
 */
#ifndef MODEL_ORDER_QUEUE_H
#define MODEL_ORDER_QUEUE_H

#include "base/array.h"
#include "base/sort.h"

struct queued_record {
	struct queue_block *block;
	uint64_t origin; /* the caller's: where the record came from */
	size_t size;
	uint8_t bytes[];
};

struct order_queue {
	sort_list pending; /* time and address; the first `taken` are gone */
	size_t taken;
	bool sorted;
	struct queue_block *filling, *spare;
	size_t blocks_in_use;
};

/* Copies a record of at most 64 KiB. False when memory runs out. */
bool order_queue_add(struct order_queue *queue, uint64_t time, const void *bytes, size_t size,
		     uint64_t origin);

/* The memory that its records hold. */
size_t order_queue_size(const struct order_queue *queue);

/*
 * Takes the earliest record if its time is at most `limit`. The record lives until the next one is
 * added. Returns 1, 0 if there is none, or -1 when memory runs out.
 */
int order_queue_take(struct order_queue *queue, uint64_t limit,
		     const struct queued_record **record);

void order_queue_free(struct order_queue *queue);

#endif
