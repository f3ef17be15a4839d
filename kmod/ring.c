/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#include "ring.h"

#include <linux/vmalloc.h>

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct pebt_ring, wake)->readers);
}

int pebt_ring_init(struct pebt_ring *ring, size_t size, wait_queue_head_t *readers)
{
	ring->shared = vmalloc_user(PAGE_SIZE + size);
	if (!ring->shared)
		return -ENOMEM;
	ring->words = (void *)ring->shared + PAGE_SIZE;
	ring->size = size;
	ring->readers = readers;
	init_irq_work(&ring->wake, wake_readers);
	return 0;
}

/* A tail that makes no sense makes the ring full, which hurts only the reader who wrote it. */
static u64 used(const struct pebt_ring *ring)
{
	return min_t(u64, READ_ONCE(ring->head) - smp_load_acquire(&ring->shared->tail),
		     ring->size);
}

bool pebt_ring_has_room(const struct pebt_ring *ring, size_t bytes)
{
	return bytes <= ring->size - used(ring);
}

bool pebt_ring_is_ready(const struct pebt_ring *ring, bool any)
{
	return ring->shared && used(ring) >= (any ? 1 : ring->size / 4);
}

void pebt_ring_publish(struct pebt_ring *ring)
{
	WRITE_ONCE(ring->shared->produced, ring->produced);
	WRITE_ONCE(ring->shared->dropped, ring->dropped);
	WRITE_ONCE(ring->shared->filtered, ring->filtered);
	smp_store_release(&ring->shared->head, ring->head);
	if (pebt_ring_is_ready(ring, false))
		irq_work_queue(&ring->wake);
}

void pebt_ring_destroy(struct pebt_ring *ring)
{
	if (!ring->shared)
		return;
	irq_work_sync(&ring->wake);
	vfree(ring->shared);
}
