/* SPDX-License-Identifier: MIT */
/* Reads the log of a share, and tells the recorder of its threads, stacks and branches. */
#ifndef CAPTURE_STEP_SUPERVISOR_LOG_READER_H
#define CAPTURE_STEP_SUPERVISOR_LOG_READER_H

#include "capture/step/supervisor/family.h"

/* Gives false if there was nothing new. */
bool log_drain(struct family *family, struct seat *seat);

/* For a log that has been drained for the last time. */
void log_end_thread(struct family *family, struct seat *seat);

#endif
