/* SPDX-License-Identifier: MIT */
/*
 * The process that translates code for the recorded processes, and reads their counts. It is
 * separate from the recorder so that it can release them in good order if the recorder is killed.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_SUPERVISOR_H
#define CAPTURE_STEP_SUPERVISOR_SUPERVISOR_H

#include "capture/step/supervisor/orders.h"

/*
 * For a process that has just been forked. It goes on until the recorder stops writing to the
 * socket.
 */
_Noreturn void supervisor_run(const struct orders *orders, int socket);

#endif
