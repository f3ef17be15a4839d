/* SPDX-License-Identifier: MIT */
/* The program's system calls that change its mappings, and so its code or the room that is left. */
#ifndef CAPTURE_STEP_RUNTIME_MAPPINGS_H
#define CAPTURE_STEP_RUNTIME_MAPPINGS_H

#include "capture/step/runtime/cache.h"

/*
 * Makes the call, and gives its result. False if the runtime's memory is in its way: the process is
 * then leaving, and the call is still to be made. It needs the process's lock.
 */
bool mappings_change(struct thread *thread, long *result);

/* For the child of a fork, which may lack some of its parent's code. */
void mappings_begin_forked(void);

#endif
