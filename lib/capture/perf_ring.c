/* SPDX-License-Identifier: MIT */
#include "capture/perf_ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

/* The largest is what any user may lock for each CPU by default. */
enum {
	LARGEST_RING = 512 << 10,
	SMALLEST_RING = 32 << 10,
};

int perf_ring_map(struct perf_ring *ring, int fd, struct pebt_error *err)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);

	for (size_t size = LARGEST_RING; size >= max_u64(SMALLEST_RING, page); size /= 2) {
		void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (memory != MAP_FAILED) {
			struct perf_event_mmap_page *control = memory;

			*ring = (struct perf_ring){ control,
						    &control->data_head,
						    &control->data_tail,
						    (uint8_t *)memory + page,
						    size,
						    fd };
			return 0;
		}
		if (errno != EPERM && errno != ENOMEM)
			break;
	}
	return error_errno(err, "cannot map perf's buffer (see kernel.perf_event_mlock_kb)");
}

/* A record that wraps around the end is put together in `spare`. */
static struct cursor bytes_at(const struct perf_ring *ring, uint64_t position, size_t size,
			      uint8_t *spare)
{
	size_t start = position & (ring->size - 1), first = ring->size - start;

	if (size <= first)
		return cursor_over(ring->data + start, size);
	memcpy(spare, ring->data + start, first);
	memcpy(spare + first, ring->data, size - first);
	return cursor_over(spare, size);
}

int perf_ring_drain(struct perf_ring *ring, struct perf_stream *stream, struct pebt_error *err)
{
	uint64_t head = __atomic_load_n(ring->head, __ATOMIC_ACQUIRE);
	uint64_t tail = *ring->tail;
	uint8_t spare[UINT16_MAX];
	int ret = 0;

	while (tail != head && ret == 0) {
		struct perf_record record =
			perf_record_at(bytes_at(ring, tail, RECORD_HEADER_SIZE, spare));

		if (record.size < RECORD_HEADER_SIZE ||
		    record.size > min_u64(head - tail, ring->size))
			return error_set(err, PEBT_ECORRUPT,
					 "perf's buffer holds a record of impossible size");
		record = perf_record_at(bytes_at(ring, tail, record.size, spare));
		ret = perf_stream_add(stream, &record, tail, err);
		tail += record.size;
	}
	__atomic_store_n(ring->tail, tail, __ATOMIC_RELEASE);
	return ret;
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
