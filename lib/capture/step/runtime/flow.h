/* SPDX-License-Identifier: MIT */
/* Decides where a thread resumes. All functions need the process's lock. */
#ifndef CAPTURE_STEP_RUNTIME_FLOW_H
#define CAPTURE_STEP_RUNTIME_FLOW_H

#include "capture/step/runtime/cache.h"

/*
 * Sets `resume`. With no fragment, the thread goes to `pc` in the program's own code: either for
 * good, or to take the fault that awaits it there.
 */
void flow_go(struct thread *thread, const struct fragment *fragment, uint64_t pc);

/* Starts a range at an address that no branch of the program has led to. */
void flow_begin_range(struct thread *thread, uint64_t pc);

/*
 * For a branch that has been taken, with RSP as it left that. `indirect_target` counts only if the
 * exit is indirect. Returns the next fragment, or NULL if the thread resumes in the program's code.
 */
const struct fragment *flow_take_branch(struct thread *thread, struct exit *exit,
					uint64_t indirect_target);

/* The same for a thread that a signal has stopped. Returns the program's address. */
uint64_t flow_stop_at_target(struct thread *thread, struct exit *exit, uint64_t indirect_target);

/* Restores the register that was spilled when the kernel aborted a restartable sequence. */
void flow_abort_sequence(struct thread *thread);

/* What the code at `resume` expects in R11. */
uint64_t flow_resumed_r11(const struct thread *thread);

#endif
