/* SPDX-License-Identifier: MIT */
/* Asks the supervisor, through the thread's mailbox. */
#ifndef STEP_RUNTIME_REQUESTS_H
#define STEP_RUNTIME_REQUESTS_H

#include "capture/step/runtime/system.h"

static inline struct mailbox *mailbox_of(const struct thread *thread)
{
	return &share_of(thread)->mailbox;
}

/* False if the supervisor has gone, or could not do it. It has then counted the loss itself. */
bool ask(struct thread *thread, enum request_kind kind);

/* The same, for a request that the supervisor needs to reach this very thread for. */
bool ask_as_thread(struct thread *thread, enum request_kind kind);

void report_loss(struct thread *thread, enum loss loss);

#endif
