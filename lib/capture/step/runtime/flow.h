/* SPDX-License-Identifier: MIT */
/* Decides where a thread goes on, and counts what brought it there. All need the process's lock. */
#ifndef STEP_RUNTIME_FLOW_H
#define STEP_RUNTIME_FLOW_H

#include "capture/step/runtime/cache.h"

static inline uint32_t lineage_of(const struct thread *thread)
{
	return thread->is_unrecorded ? LINEAGE_UNRECORDED : LINEAGE_RECORDED;
}

/* Without a fragment it goes to the address itself: for good, or else to meet the fault that is
 * there. */
void flow_go(struct thread *thread, const struct fragment *fragment, uint64_t pc);

/* Starts a range at an address that no branch of the program has led to. */
void flow_begin_range(struct thread *thread, uint64_t pc);

/* For a branch that has been taken. RSP must be as the branch left it. */
void flow_take_branch(struct thread *thread, struct exit *exit, uint64_t target, bool is_counted);

/* Takes back the register that was spilled when the kernel aborted a restartable sequence. */
void flow_abort_sequence(struct thread *thread);

#endif
