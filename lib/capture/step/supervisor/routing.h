/* SPDX-License-Identifier: MIT */
/*
 * Makes routes of the code that a thread runs often, and hands them to it. Only the server calls
 * these.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_ROUTING_H
#define CAPTURE_STEP_SUPERVISOR_ROUTING_H

#include "capture/step/supervisor/family.h"

/*
 * Does nothing unless the thread has run much since the last time. A lack of memory does no harm.
 */
void routing_look_at(struct family *family, struct seat *seat);

/* Answers a REQUEST_ROUTES. */
void routing_hand_over(struct seat *seat, struct translation *answer);

#endif
