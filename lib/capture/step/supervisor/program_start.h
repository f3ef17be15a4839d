/* SPDX-License-Identifier: MIT */
/* Takes out of a new program's first stack what would make its counts differ from run to run. */
#ifndef CAPTURE_STEP_SUPERVISOR_PROGRAM_START_H
#define CAPTURE_STEP_SUPERVISOR_PROGRAM_START_H

#include "capture/step/supervisor/family.h"

/*
 * Gives the new RSP. The original stack stays whole, in case the supervisor is killed before the
 * thread has that.
 */
uint64_t program_start_steady(const struct orders *orders, struct member *member, uint64_t rsp);

#endif
