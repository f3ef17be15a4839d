/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* One CPU's ring. It is written from that CPU's interrupts only, one record at a time. */
#ifndef PEBT_RING_H
#define PEBT_RING_H

#include <linux/irq_work.h>
#include <linux/wait.h>

#include "pebt_device.h"

/* User space can write anything to `shared`, so all that the kernel goes by is here. */
struct pebt_ring {
	struct pebt_device_ring *shared; /* NULL if this CPU has no ring */
	u64 *words;
	size_t size;
	u64 head, produced, dropped, filtered, gaps;
	u64 unreported;     /* drops that no LOST record has told of */
	bool was_throttled; /* and no THROTTLE record has told of it */
	struct irq_work wake;
	wait_queue_head_t *readers;
} ____cacheline_aligned;

int pebt_ring_init(struct pebt_ring *ring, size_t size, wait_queue_head_t *readers);

bool pebt_ring_has_room(const struct pebt_ring *ring, size_t bytes);

/* Every record is whole words, so no word straddles the end. */
static inline void pebt_ring_put(struct pebt_ring *ring, u64 word)
{
	ring->words[(ring->head & (ring->size - 1)) / sizeof(word)] = word;
	ring->head += sizeof(word);
}

/* Shows the reader the records and counts so far. It may be called in an NMI. */
void pebt_ring_publish(struct pebt_ring *ring);

/* Whether it is worth waking a reader for: a quarter full, or, with `any`, not empty. */
bool pebt_ring_is_ready(const struct pebt_ring *ring, bool any);

/* Nothing may be writing to it. It does nothing to a zeroed ring. */
void pebt_ring_destroy(struct pebt_ring *ring);

#endif
