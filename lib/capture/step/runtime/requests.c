/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/requests.h"

#include <sys/prctl.h>
#include <time.h>

enum {
	PATIENCE_NS = 50000000, /* between checks that the supervisor is still alive */
	QUEUE_NS = 20000,
};

static bool ring(struct control *control, uint32_t share)
{
	const struct timespec a_moment = { .tv_nsec = QUEUE_NS };

	for (unsigned caller = 0;
	     !atomic_compare_exchange_strong(&control->caller, &caller, share + 1); caller = 0) {
		if (!control_is_served(control))
			return false;
		system_call(nanosleep, address_of(&a_moment));
	}
	if (atomic_load(&control->is_asleep))
		system_call(futex, address_of(&control->caller), FUTEX_WAKE, 1);
	return true;
}

static bool await_answer(struct control *control, struct mailbox *mailbox)
{
	const struct timespec patience = { .tv_nsec = PATIENCE_NS };
	unsigned state = MAILBOX_ASKED;

	atomic_compare_exchange_strong(&mailbox->state, &state, MAILBOX_AWAITED);
	while (atomic_load(&mailbox->state) != MAILBOX_ANSWERED && control_is_served(control))
		system_call(futex, address_of(&mailbox->state), FUTEX_WAIT, MAILBOX_AWAITED,
			    address_of(&patience));
	return atomic_load(&mailbox->state) == MAILBOX_ANSWERED;
}

bool ask(struct thread *thread, enum request_kind kind)
{
	struct control *control = settings()->control;
	struct mailbox *mailbox = mailbox_of(thread);

	if (!thread->has_share || !control_is_served(control))
		return false;
	mailbox->kind = kind;
	atomic_store(&mailbox->state, MAILBOX_ASKED);
	return ring(control, thread->share) &&
	       (spin_while(&mailbox->state, MAILBOX_ASKED, &thread->spins) ||
		await_answer(control, mailbox)) &&
	       mailbox->loss == LOSS_NONE;
}

bool ask_as_thread(struct thread *thread, enum request_kind kind)
{
	struct mailbox *mailbox = mailbox_of(thread);

	/* Yama lets only ancestors trace a process, and the supervisor is not one. */
	system_call(prctl, PR_SET_PTRACER, (uint64_t)settings()->supervisor);
	mailbox->pid = (int32_t)system_call(getpid, 0);
	mailbox->tid = (int32_t)system_call(gettid, 0);
	mailbox->thread = address_of(thread);
	return ask(thread, kind);
}

void report_loss(struct thread *thread, enum loss loss)
{
	if (!thread->has_share)
		return;
	mailbox_of(thread)->loss = loss;
	ask(thread, REQUEST_LOSS);
}
