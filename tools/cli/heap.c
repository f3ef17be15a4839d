/* SPDX-License-Identifier: MIT */
#include "cli/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/huge_pages.h"

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
#include <malloc.h>

enum {
	/* Larger blocks get mappings of their own, so that a growing table leaves no holes. */
	LARGEST_FROM_HEAP = 8 << 20,
	LARGEST_KEPT = 256 << 10,
	LARGEST_REUSED = 32 << 20,
	RESERVED = 64 << 20, /* address space only, until it is used */
};

void heap_prefer_huge_pages(void)
{
	char *start = sbrk(0), *end;
	void *volatile growth;

	if (!mallopt(M_ARENA_MAX, 1) || !mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP) ||
	    !mallopt(M_TOP_PAD, RESERVED))
		return;
	growth = malloc(HUGE_PAGE_SIZE);
	end = sbrk(0);
	start += HUGE_PAGE_SIZE - (uintptr_t)start % HUGE_PAGE_SIZE;
	if (end > start)
		madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
	/* Keep that reserve, but make no more: malloc() puts even large blocks in spare heap. */
	mallopt(M_TRIM_THRESHOLD, 2 * RESERVED);
	mallopt(M_TOP_PAD, HUGE_PAGE_SIZE);
	free(growth);
}

void heap_keep_for_reuse(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED);
	mallopt(M_TRIM_THRESHOLD, 4 * LARGEST_REUSED);
}

void heap_give_back_promptly(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT);
}

#else

void heap_keep_for_reuse(void)
{
}

void heap_give_back_promptly(void)
{
}

void heap_prefer_huge_pages(void)
{
}

#endif
