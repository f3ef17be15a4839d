/* SPDX-License-Identifier: MIT */
/* Follows a seized thread through an exec, and puts a runtime into the new program. */
#ifndef CAPTURE_STEP_SUPERVISOR_LAUNCH_H
#define CAPTURE_STEP_SUPERVISOR_LAUNCH_H

#include "capture/step/supervisor/family.h"
#include "capture/step/supervisor/tracee.h"

/* These give false if no new program starts. They have then let go of the thread. */

/* For the recorded command, which may try to exec many paths. */
bool launch_await_command(struct tracee *tracee);

/* For a stopped thread that is about to try one exec. */
bool launch_await_exec(struct tracee *tracee);

/* Injects the runtime, and releases the thread. */
void launch_program(struct family *family, struct tracee *tracee);

#endif
