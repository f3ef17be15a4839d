/* SPDX-License-Identifier: MIT */
/* Tunes the process's allocator, which is the program's business rather than the library's. */
#ifndef TOOLS_HEAP_H
#define TOOLS_HEAP_H

/*
 * A query touches tens of megabytes once and exits, so page faults would be a quarter of its time.
 * This asks for huge pages, where the C library and the kernel allow it.
 */
void heap_prefer_huge_pages(void);

#endif
