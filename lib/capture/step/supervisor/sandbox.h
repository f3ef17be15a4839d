/* SPDX-License-Identifier: MIT */
/*
 * Finds out whether a process would survive the system calls of the runtime, before it is made to
 * try. A child of the supervisor makes each of them, under the same seccomp filter.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_SANDBOX_H
#define CAPTURE_STEP_SUPERVISOR_SANDBOX_H

#include "capture/step/supervisor/tracee.h"

/* For LOSS_FORBIDDEN_CALL, both set `call` to a number for sandbox_call_name(). */

/* For the supervisor itself, and so for a command, which has the same limits. */
enum loss sandbox_check_own(bool is_attaching, int *call);

/* For the stopped threads of a running process. */
enum loss sandbox_check_threads(const tracee_list *threads, int *call);

const char *sandbox_call_name(int call);

#endif
