/* SPDX-License-Identifier: MIT */
/*
 * The code cache of a process. It asks the supervisor for what it lacks. All functions need the
 * process's lock. Nothing is ever removed, so no thread is left in freed code. docs/engine.md
 * defines the terms.
 */
#ifndef CAPTURE_STEP_RUNTIME_CACHE_H
#define CAPTURE_STEP_RUNTIME_CACHE_H

#include "capture/step/runtime/patches.h"

/*
 * Returns the first translation of an address, and sees to it that the latest is good. NULL if no
 * code is there, or if the process is leaving.
 */
struct fragment *cache_find(struct thread *thread, uint64_t pc);

/* The code at these addresses may have changed. */
void cache_invalidate(uint64_t start, uint64_t size);
void cache_invalidate_all(bool only_self_checking);

/* It changes whenever the program's code is read. */
uint32_t cache_request_count(void);

/*
 * From now on, each thread goes back to the program's own code when it comes to the end of a
 * fragment.
 */
void cache_abandon(struct thread *thread, enum loss loss);

#endif
