/* SPDX-License-Identifier: MIT */
/*
 * Each thread's hash table of the targets of indirect branches. Translated code
 * searches it inline.
 */
#ifndef CAPTURE_STEP_RUNTIME_PAIRS_H
#define CAPTURE_STEP_RUNTIME_PAIRS_H

#include "capture/step/runtime/cache.h"

/* Sets up the table in a new share, which is all zeros. False if there is no room. */
bool pairs_begin(struct thread *thread);

/* Finds a pair, or adds it. NULL if the supervisor has gone. */
struct pair *pairs_add(struct thread *thread, uint32_t tag, const struct fragment *target);

/*
 * Retires the pairs whose targets are out of date, since another file may be mapped
 * there by now.
 */
void pairs_retire_stale(struct thread *thread);

#endif
