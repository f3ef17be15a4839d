/* SPDX-License-Identifier: MIT */
/*
 * Works out from the counts of a process's edges how often each range and each instruction ran. A
 * range is entered only at its top, so whatever leaves it at a point has run all of it up to there.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_COUNT_REPORT_H
#define CAPTURE_STEP_SUPERVISOR_COUNT_REPORT_H

#include "capture/step/supervisor/family.h"

/* Sends a process's counts to the recorder. False when memory runs out. */
bool count_report(struct family *family, const struct member *member);

/* The branch from a point to a fragment. An invalid number stands for the kernel. */
struct step_branch branch_between(const struct code_records *records, uint32_t point,
				  uint32_t fragment);

#endif
