/* SPDX-License-Identifier: MIT */
/* What a thread tells the supervisor as it goes: sampled stacks, or every branch in order. */
#ifndef CAPTURE_STEP_RUNTIME_LOG_H
#define CAPTURE_STEP_RUNTIME_LOG_H

#include "capture/step/runtime/system.h"

void log_put(struct thread *thread, enum log_kind kind, uint32_t high, uint32_t low);

void log_begin_thread(struct thread *thread);

/* Logs a taken branch that has brought a countdown to 0, and restarts the countdown. */
void log_branch(struct thread *thread, uint32_t cell, uint32_t point, uint32_t fragment);

/*
 * Records that control passes through the kernel here, from `point` or to `fragment`, which ends
 * the range. A stack that is being taken is cut short.
 */
void log_break(struct thread *thread, uint32_t point, uint32_t fragment);

#endif
