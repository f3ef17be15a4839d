/* SPDX-License-Identifier: MIT */
/* The buffer that the kernel writes one CPU's perf records into. */
#include "capture/perf/perf_counters.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

int perf_ring_map(struct perf_ring *ring, int fd, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	struct perf_event_mmap_page *control;

	size = max_u64(size, page);
	control = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (control == MAP_FAILED)
		return errno;
	*ring = (struct perf_ring){
		.control = control,
		.head = &control->data_head,
		.tail = &control->data_tail,
		.data = (uint8_t *)control + page,
		.size = size,
		.fd = fd,
	};
	return 0;
}

size_t perf_ring_used(const struct perf_ring *ring)
{
	if (!ring->control)
		return 0;
	return min_u64(__atomic_load_n(ring->head, __ATOMIC_ACQUIRE) - *ring->tail, ring->size);
}

void perf_ring_take(struct perf_ring *ring, uint8_t *bytes, size_t size)
{
	size_t start = *ring->tail & (ring->size - 1), first = min_u64(size, ring->size - start);

	ring->was_full |= ring->size - perf_ring_used(ring) < min_u64(UINT16_MAX, ring->size / 2);
	memcpy(bytes, ring->data + start, first);
	memcpy(bytes + first, ring->data, size - first);
	__atomic_store_n(ring->tail, *ring->tail + size, __ATOMIC_RELEASE);
}

void perf_ring_read_clock(const struct perf_ring *ring, struct pebt_cpu *cpu)
{
	const volatile struct perf_event_mmap_page *page = ring->control;
	uint32_t version;

	do {
		version = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		if (!page->cap_user_time_zero)
			return;
		cpu->tsc_zero = fact_read(page->time_zero);
		cpu->tsc_mult = fact_read(page->time_mult);
		cpu->tsc_shift = fact_read(page->time_shift);
	} while (__atomic_load_n(&page->lock, __ATOMIC_ACQUIRE) != version);
}

void perf_ring_unmap(struct perf_ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)(ring->data - (uint8_t *)ring->control) + ring->size);
	*ring = (struct perf_ring){ 0 };
}
