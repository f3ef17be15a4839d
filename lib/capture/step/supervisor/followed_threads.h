/* SPDX-License-Identifier: MIT */
/* Gives each thread a follower, and tells the recorder of its birth, its names and its end. */
#ifndef CAPTURE_STEP_SUPERVISOR_FOLLOWED_THREADS_H
#define CAPTURE_STEP_SUPERVISOR_FOLLOWED_THREADS_H

#include "capture/step/supervisor/family.h"

/* What a thread or program that the seat's thread starts now is called from. */
struct base thread_bequest(struct family *family, struct seat *seat);

/* `stack_owner` is NULL, unless the thread goes on with that one's calls. False on failure. */
bool thread_follow(struct family *family, struct seat *seat, struct base base,
		   struct seat *stack_owner);

/* Reads the name of the seat's thread, which may have changed. */
void thread_look_at(struct family *family, struct seat *seat);

/* Follows the ring, and sends what has come of it. */
void thread_poll(struct family *family, struct seat *seat);

/* Reports its counts. Its trail must have been caught up with. */
void thread_finish(struct family *family, struct seat *seat);

/* Finds the mappings of its sampled accesses, which is possible only while its process lives. */
void thread_place_accesses(struct family *family, struct seat *seat);

#endif
