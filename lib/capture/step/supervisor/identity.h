/* SPDX-License-Identifier: MIT */
/* Finds out which thread has made a request. */
#ifndef CAPTURE_STEP_SUPERVISOR_IDENTITY_H
#define CAPTURE_STEP_SUPERVISOR_IDENTITY_H

#include <sys/types.h>

#include "capture/step/runtime/protocol.h"

/*
 * Changes the mailbox's ids to those that the supervisor sees. In another pid namespace they would
 * be a stranger's, so such a thread is sought only among the threads and children of `relative`.
 */
bool identify(pid_t relative, struct mailbox *mailbox);

#endif
