/* SPDX-License-Identifier: MIT */
/*
 * Follows Google Benchmark and Go's package `testing` by their hooks. Each may run a benchmark many
 * times, and reports the last run; so that run is kept, with an entry for each of its iterations.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_HARNESSES_H
#define CAPTURE_STEP_SUPERVISOR_HARNESSES_H

#include "capture/step/supervisor/family.h"

/* The thread goes on with the RAX, RCX, RDX and RBX that this leaves in the mailbox. */
void harness_take_hook(struct family *family, struct seat *seat, struct mailbox *mailbox);

#endif
