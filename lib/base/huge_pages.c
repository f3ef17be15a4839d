/* SPDX-License-Identifier: MIT */
#include "base/huge_pages.h"

#include <stdint.h>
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
