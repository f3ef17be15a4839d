/* SPDX-License-Identifier: MIT */
/*
 * Decides where a thread resumes, and counts the branch that brought it there. All functions need
 * the process's lock.
 */
#ifndef CAPTURE_STEP_RUNTIME_FLOW_H
#define CAPTURE_STEP_RUNTIME_FLOW_H

#include "capture/step/runtime/cache.h"

static inline uint32_t lineage_of(const struct thread *thread)
{
	return thread->is_unrecorded ? LINEAGE_UNRECORDED : LINEAGE_RECORDED;
}

/*
 * Sets `resume`. With no fragment, the thread goes to `pc` in the program's own code: either for
 * good, or to take the fault that awaits it there.
 */
void flow_go(struct thread *thread, const struct fragment *fragment, uint64_t pc);

/* Starts a range at an address that no branch of the program has led to. */
void flow_begin_range(struct thread *thread, uint64_t pc);

/*
 * For a branch that has been taken. RSP must be as the branch left it. Returns where the program
 * now is: at the target, or still at a branch that faults.
 */
uint64_t flow_take_branch(struct thread *thread, struct exit *exit, uint64_t target,
			  bool is_counted);

/* Restores the register that was spilled when the kernel aborted a restartable sequence. */
void flow_abort_sequence(struct thread *thread);

#endif
