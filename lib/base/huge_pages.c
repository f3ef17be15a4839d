/* SPDX-License-Identifier: MIT */
#include "base/huge_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
#include <malloc.h>

/* It takes in the allocator's header, since realloc() can move a mapping only while it is whole. */
void *with_huge_pages(void *block)
{
	size_t size = malloc_usable_size(block), lead;

	if (size < HUGE_PAGE_SIZE)
		return block;
	lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
	madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
	return block;
}
#else
void *with_huge_pages(void *block)
{
	return block;
}
#endif

void *allocate_table(size_t count, size_t slot_size)
{
	const size_t cache_line = 64;
	void *table = with_huge_pages(aligned_alloc(cache_line, count * slot_size));

	return table ? memset(table, 0, count * slot_size) : NULL;
}
