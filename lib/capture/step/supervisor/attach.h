/* SPDX-License-Identifier: MIT */
/* Puts a runtime into a process that is running. */
#ifndef CAPTURE_STEP_SUPERVISOR_ATTACH_H
#define CAPTURE_STEP_SUPERVISOR_ATTACH_H

#include "capture/step/supervisor/family.h"

/*
 * The family stays empty if the process has ended, or is in another family already. `cause` is as
 * in MESSAGE_OUTCOME.
 */
enum loss attach(struct family *family, pid_t pid, int *cause);

#endif
