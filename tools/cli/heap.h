/* SPDX-License-Identifier: MIT */
/* Tunes the process's allocator, which is the program's business rather than the library's. */
#ifndef CLI_HEAP_H
#define CLI_HEAP_H

/* Asks for huge pages under the small blocks too: see base/huge_pages.h. */
void heap_prefer_huge_pages(void);

/* For a command whose phases each need much memory: freed blocks go back to the system. */
void heap_give_back_promptly(void);

/* For work that frees and allocates the same tables again and again, each time with page faults. */
void heap_keep_for_reuse(void);

#endif
