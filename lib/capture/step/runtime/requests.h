/* SPDX-License-Identifier: MIT */
/* Asks the supervisor, through the thread's mailbox. */
#ifndef CAPTURE_STEP_RUNTIME_REQUESTS_H
#define CAPTURE_STEP_RUNTIME_REQUESTS_H

#include "capture/step/runtime/system.h"

static inline struct mailbox *mailbox_of(const struct thread *thread)
{
	return &share_of(thread)->mailbox;
}

/*
 * Sends a request and waits for the answer. False if the supervisor has gone, or has failed; it
 * counts that loss itself.
 */
bool ask(struct thread *thread, enum request_kind kind);

/* Wakes the supervisor if it sleeps, and waits for nothing. */
void call_to_trails(void);

/* As ask(), for a request that the supervisor answers by means of ptrace. */
bool ask_to_be_traced(struct thread *thread, enum request_kind kind);

/* As ask(). It changes the thread's ids from its own to those that the supervisor sees. */
bool ask_for_ids(struct thread *thread, enum request_kind kind);

void report_loss(struct thread *thread, enum loss loss);

#endif
