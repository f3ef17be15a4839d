/* SPDX-License-Identifier: MIT */
/* Tunes the process's allocator, which is the program's business rather than the library's. */
#ifndef CLI_HEAP_H
#define CLI_HEAP_H

/*
 * A command that touches a hundred megabytes and exits spends much of its time on page faults.
 * This asks for huge pages, where the C library and the kernel allow it.
 */
void heap_prefer_huge_pages(void);

/* For a command whose phases each need much memory: freed blocks go back to the system. */
void heap_give_back_promptly(void);

#endif
