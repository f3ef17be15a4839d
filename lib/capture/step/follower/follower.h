/* SPDX-License-Identifier: MIT */
/*
 * Follows one thread's trail. It counts the edges, keeps track of callers and regions, and sends
 * the recorder stacks or branches as they come, and counts at the end.
 */
#ifndef CAPTURE_STEP_FOLLOWER_FOLLOWER_H
#define CAPTURE_STEP_FOLLOWER_FOLLOWER_H

#include "capture/step/follower/state.h"

/* NULL when memory runs out. */
struct follower *follower_create(const struct following *following,
				 struct suspended_shadows *suspended, struct base base);

/*
 * Returns how many entries it took. It stops before a change of stack whose turn has not come, so
 * the thread that this entry names must be followed first.
 */
size_t follower_take(struct follower *follower, const struct trail_entry *entries, size_t count);

/* Moves the thread into a region, or with 0 out of it, wherever it is. */
void follower_set_region(struct follower *follower, uint32_t region);

uint64_t follower_instructions(const struct follower *follower, uint32_t region);

/* Sends the counts so far, or drops them, and starts again from none. */
void follower_take_counts(struct follower *follower, bool sends);

/* Sends all that is left, and frees it. False if memory has run out, and some counts are wrong. */
bool follower_finish(struct follower *follower);

#endif
