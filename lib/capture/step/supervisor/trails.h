/* SPDX-License-Identifier: MIT */
/*
 * Feeds each thread's trail to its follower. The family's server does that between requests, and
 * starts helpers when it cannot keep up. Only the server calls these.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_TRAILS_H
#define CAPTURE_STEP_SUPERVISOR_TRAILS_H

#include "capture/step/supervisor/family.h"

/* Follows all that is in the ring. */
void trail_follow(struct family *family, struct seat *seat);

/* Also follows what the thread has not flushed yet. It may be running, or have been killed. */
void trail_catch_up(struct family *family, struct seat *seat);

/* For a thread that waits for room, and will then use a ring of this size. */
bool trail_make_room(struct family *family, struct seat *seat, uint64_t ring_size);

/* Follows a little of some busy thread's trail. False if there was nothing to do. */
bool trails_follow_some(struct family *family);

/* Empties a share for its next thread, once the last has ended and been caught up with. */
void trail_reset(struct seat *seat);

void trails_stop_helpers(struct family *family);

#endif
