/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/memory.h"

enum {
	HUGE_PAGE_BYTES = 1 << 21,
	LEAST_GROWTH = 1 << 16,
	LEAST_STRIDE = 1 << 18,
	KEPT_STACK_SIZE = 2 * PAGE_BYTES,
};

static const uint32_t places[PROCESS_SPANS + 1] = {
	[SPAN_CONTROL] = CONTROL_PLACE, [SPAN_TABLES] = TABLES_PLACE,
	[SPAN_BUCKETS] = BUCKETS_PLACE, [SPAN_TARGETS] = TARGETS_PLACE,
	[SPAN_MARKS] = MARKS_PLACE,     [SPAN_EXITS] = EXITS_PLACE,
	[SPAN_CODE] = CODE_PLACE,       [PROCESS_SPANS] = ANNEX_SIZE,
};

/* A span is in no core dump, and is never locked. Both hold for what it grows by, too. */
static void set_apart(struct span span)
{
	system_call(madvise, span.address, span.size, MADV_DONTDUMP);
	system_call(munlock, span.address, span.size);
}

static bool map(struct span *span, uint64_t start, uint64_t size, uint64_t protection)
{
	long address = system_call(mmap, start, size, protection,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX);

	/* The address is only a hint, so that nothing of the program's is ever replaced. */
	if ((uint64_t)address != start) {
		if (address >= 0)
			system_call(munmap, (uint64_t)address, size);
		return false;
	}
	*span = (struct span){ .address = start, .size = size };
	set_apart(*span);
	return true;
}

static bool extend(struct span *span, uint64_t size)
{
	if (size <= span->size)
		return true;
	if (system_call(mremap, span->address + span->size - PAGE_BYTES, PAGE_BYTES,
			PAGE_BYTES + size - span->size) < 0)
		return false;
	span->size = size;
	return true;
}

/* Much code would miss the TLB. The span begins on a huge page. */
static bool extend_by_huge_pages(struct span *span, uint64_t size)
{
	if (!extend(span, align_up(size, HUGE_PAGE_BYTES)))
		return false;
	system_call(madvise, span->address, span->size, MADV_HUGEPAGE);
	return true;
}

/* The span may hold its own description, so nothing is written afterwards. */
static void unmap(struct span *span)
{
	struct span was = *span;

	span->size = 0;
	if (was.size)
		system_call(munmap, was.address, was.size);
}

/* With some to spare, so that a span grows only a few dozen times. */
static uint64_t roomy(uint64_t size, uint64_t limit)
{
	return min_u64(whole_pages(size + size / 8 + LEAST_GROWTH), limit);
}

void memory_begin(void)
{
	struct span *spans = this_process()->spans;

	spans[SPAN_IMAGE] = (struct span){ .address = address_of(annex), .size = CONTROL_PLACE };
	spans[SPAN_CONTROL] =
		(struct span){ .address = address_of(control_page()), .size = PAGE_BYTES };
	set_apart(spans[SPAN_CONTROL]);
	for (struct thread *thread = this_process()->threads; thread; thread = thread->next)
		set_apart(thread->spans[SPAN_PRIVATE]);
}

bool memory_reserve(enum process_span which, size_t size)
{
	struct span *span = &this_process()->spans[which];

	if (size <= span->size)
		return true;
	size = roomy(size, places[which + 1] - places[which]);
	if (which == SPAN_CODE && span->size >= HUGE_PAGE_BYTES / 2)
		return extend_by_huge_pages(span, size);
	return span->size ? extend(span, size)
			  : map(span, address_of(at_place(places[which])), size,
				PROT_READ | PROT_WRITE | (which >= SPAN_EXITS ? PROT_EXEC : 0));
}

/* Maps the page that lies `distance` further into the file than the one at `from`. */
static bool stride(uint64_t from, uint64_t distance, uint64_t to)
{
	long copy = system_call(mremap, from, 0, distance + PAGE_BYTES, MREMAP_MAYMOVE);
	bool is_moved =
		copy >= 0 && system_call(mremap, (uint64_t)copy + distance, PAGE_BYTES, PAGE_BYTES,
					 MREMAP_MAYMOVE | MREMAP_FIXED, to) >= 0;

	if (copy >= 0)
		system_call(munmap, (uint64_t)copy, distance + (is_moved ? 0 : PAGE_BYTES));
	return is_moved;
}

/*
 * Maps a part of the file of shares. The process holds no descriptor of it, since the program would
 * see that. But mremap() can make a longer copy of a mapping, whose end is then moved into place.
 * Where address space is limited, that is done in several strides.
 */
static bool map_further(struct span *span, uint64_t start, uint64_t size, uint64_t from,
			uint64_t distance)
{
	if (!map(span, start, PAGE_BYTES, PROT_NONE))
		return false;
	for (uint64_t longest = distance; distance;) {
		uint64_t length = min_u64(longest, distance);

		if (stride(from, length, start))
			from = start, distance -= length;
		else if ((longest = whole_pages(length / 2)) < LEAST_STRIDE)
			break;
	}
	if (!distance && extend(span, size))
		return true;
	unmap(span);
	return false;
}

bool memory_reserve_ring(struct thread *thread, uint32_t size)
{
	return extend(&thread->spans[SPAN_SHARE], offsetof(struct share, ring) + size);
}

struct thread *memory_add_area(void)
{
	struct thread *thread =
		pointer_to(thread_address(address_of(annex), this_process()->area_count++));
	struct span span;

	if (!map(&span, address_of(thread) - THREAD_STACK_SIZE, THREAD_STACK_SIZE + THREAD_SIZE,
		 PROT_READ | PROT_WRITE))
		return NULL;
	thread->self = thread;
	thread->spans[SPAN_PRIVATE] = span;
	return thread;
}

bool memory_map_share(struct thread *thread)
{
	unmap(&thread->spans[SPAN_SHARE]);
	thread->ring_size = SMALL_RING;
	return map_further(&thread->spans[SPAN_SHARE], address_of(share_of(thread)),
			   offsetof(struct share, ring) + SMALL_RING, address_of(control_page()),
			   share_offset(thread->share));
}

void memory_free_area(struct thread *thread)
{
	unmap(&thread->spans[SPAN_SHARE]);
	unmap(&thread->spans[SPAN_PRIVATE]);
}

/* GS still points to the thread's first page. */
static void shrink_area(struct thread *thread, uint64_t stack_size)
{
	struct span *span = &thread->spans[SPAN_PRIVATE];

	unmap(&thread->spans[SPAN_SHARE]);
	system_call(munmap, span->address, THREAD_STACK_SIZE - stack_size);
	system_call(munmap, address_of(thread) + PAGE_BYTES, THREAD_SIZE - PAGE_BYTES);
	*span = (struct span){ .address = address_of(thread) - stack_size,
			       .size = stack_size + PAGE_BYTES };
}

static void free_spans(struct process *process)
{
	for (size_t which = SPAN_CONTROL; which < PROCESS_SPANS; which++)
		unmap(&process->spans[which]);
}

void memory_shrink(struct thread *caller)
{
	struct process *process = this_process();

	process->extent = PROCESS_PLACE;
	free_spans(process);
	for (struct thread **link = &process->threads, *thread; (thread = *link);) {
		if (thread->is_in_use) {
			shrink_area(thread, thread == caller ? KEPT_STACK_SIZE : 0);
			link = &thread->next;
		} else {
			*link = thread->next;
			memory_free_area(thread);
		}
	}
}

void memory_free_earlier(struct process *earlier, bool keeps_image)
{
	free_spans(earlier);
	for (struct thread *thread; (thread = earlier->threads);) {
		earlier->threads = thread->next;
		memory_free_area(thread);
	}
	if (!keeps_image)
		unmap(&earlier->spans[SPAN_IMAGE]);
}

static uint64_t sum_spans(uint64_t (*measure)(struct span))
{
	uint64_t sum = 0;

	for (size_t which = 0; which < PROCESS_SPANS; which++)
		sum += measure(this_process()->spans[which]);
	for (const struct thread *thread = this_process()->threads; thread; thread = thread->next)
		for (size_t which = 0; which < THREAD_SPANS; which++)
			sum += measure(thread->spans[which]);
	return sum;
}

static uint64_t unlock(struct span span)
{
	system_call(munlock, span.address, span.size);
	return 0;
}

void memory_unlock(void)
{
	sum_spans(unlock);
}

static uint64_t size_of(struct span span)
{
	return span.size;
}

uint64_t memory_footprint(void)
{
	return sum_spans(size_of);
}

bool memory_is_claimed(uint64_t start, uint64_t size)
{
	uint64_t lowest = address_of(annex) - this_process()->area_count * THREAD_AREA_SIZE;

	return start < address_of(annex) + ANNEX_SIZE && (start >= lowest || size > lowest - start);
}
