/* SPDX-License-Identifier: MIT */
/*
 * The runtime's own mappings. Each span has a fixed address, far from where Linux puts others, and
 * grows as it is needed. All functions need the process's lock, and return false if there is no
 * room.
 */
#ifndef CAPTURE_STEP_RUNTIME_MEMORY_H
#define CAPTURE_STEP_RUNTIME_MEMORY_H

#include "capture/step/runtime/system.h"

/* Takes over the spans that the supervisor has mapped. */
void memory_begin(void);

/* These see to it that at least so much is mapped. A thread needs no lock for its own ring. */
bool memory_reserve(enum process_span which, size_t size);
bool memory_reserve_ring(struct thread *thread, uint32_t size);

/* Maps the private part of a new area. NULL on failure. */
struct thread *memory_add_area(void);

/* Maps the share whose number the thread has, in place of any other. */
bool memory_map_share(struct thread *thread);

void memory_free_area(struct thread *thread);

/*
 * For a process that has left. All is unmapped but the image, a page of each thread that lives, and
 * the top of the caller's stack.
 */
void memory_shrink(struct thread *caller);

/* Unmaps what the runtime of an earlier recording has left. */
void memory_free_earlier(struct process *earlier, bool keeps_image);

/* Exempts the spans from the program's mlockall(). */
void memory_unlock(void);

/* The bytes of address space that the runtime takes. */
uint64_t memory_footprint(void);

/* Whether these addresses are among those of the annex and the areas. */
bool memory_is_claimed(uint64_t start, uint64_t size);

#endif
