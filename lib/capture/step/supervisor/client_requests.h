/* SPDX-License-Identifier: MIT */
/*
 * Carries out Callgrind's client requests, with which a harness starts, stops and names its
 * benchmarks. The name comes last, so a process counts into a region that has none yet.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_CLIENT_REQUESTS_H
#define CAPTURE_STEP_SUPERVISOR_CLIENT_REQUESTS_H

#include "capture/step/supervisor/family.h"

/*
 * Gives the base of a new process's threads. One that a harness has started belongs to the
 * harness's region. Any other may turn out to be a harness itself, and counts from its start, as
 * under Callgrind.
 */
struct base client_begin(struct family *family, struct member *member,
			 struct inheritance inheritance);

void client_request(struct family *family, struct seat *seat, const struct mailbox *mailbox);

/* For a process whose trails have been caught up with, before its threads are finished. */
void client_end(struct family *family, struct member *member);

#endif
