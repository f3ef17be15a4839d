/* SPDX-License-Identifier: MIT */
/* Takes the counts of edges out of a share, and adds them to its process's. */
#ifndef CAPTURE_STEP_SUPERVISOR_HARVEST_H
#define CAPTURE_STEP_SUPERVISOR_HARVEST_H

#include "capture/step/supervisor/family.h"

/* The share's thread must be waiting. Its table of pairs is empty afterwards. */
enum loss harvest_and_clear_pairs(struct family *family, uint32_t seat);

/*
 * Takes both counters and pairs, from a share that will not be read again. If its thread is
 * running, the pairs are retired, so that it soon enters the runtime and learns that the recording
 * is over.
 */
void harvest_all(struct family *family, uint32_t seat, bool is_running);

#endif
