/* SPDX-License-Identifier: MIT */
/* A command that touches a hundred megabytes and exits spends much of its time on page faults. */
#ifndef BASE_HUGE_PAGES_H
#define BASE_HUGE_PAGES_H

#include <stddef.h>

enum {
	HUGE_PAGE_SIZE = 2 << 20
};

/* Asks for huge pages under a large block from malloc(), and gives the block. NULL is allowed. */
void *with_huge_pages(void *block);

/* Zeroed memory for a hash table whose slots must not straddle cache lines. NULL on failure. */
void *allocate_table(size_t count, size_t slot_size);

#endif
