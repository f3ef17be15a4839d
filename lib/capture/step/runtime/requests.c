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
	struct control *control = control_page();
	struct mailbox *mailbox = mailbox_of(thread);

	if (!has_share(thread) || !control_is_served(control))
		return false;
	mailbox->kind = kind;
	mailbox->is_lodger = thread->is_lodger;
	atomic_store(&mailbox->state, MAILBOX_ASKED);
	return ring(control, thread->share) &&
	       (spin_while(&mailbox->state, MAILBOX_ASKED, &thread->spins) ||
		await_answer(control, mailbox)) &&
	       mailbox->loss == LOSS_NONE;
}

void call_to_trails(void)
{
	struct control *control = control_page();

	if (atomic_load(&control->is_asleep) &&
	    atomic_compare_exchange_strong(&control->caller, &(unsigned){ 0 }, TRAILS_CALLER))
		system_call(futex, address_of(&control->caller), FUTEX_WAKE, 1);
}

bool ask_to_be_traced(struct thread *thread, enum request_kind kind)
{
	if (!has_share(thread))
		return false;
	/*
	 * Yama lets only ancestors trace a process, and the supervisor is not one. In another pid
	 * namespace its id would be a stranger's.
	 */
	if (!thread->is_foreign)
		system_call(prctl, PR_SET_PTRACER, (uint64_t)settings()->supervisor);
	mailbox_of(thread)->tid = thread->tid;
	mailbox_of(thread)->thread = address_of(thread);
	return ask(thread, kind);
}

bool ask_for_ids(struct thread *thread, enum request_kind kind)
{
	struct mailbox *mailbox = mailbox_of(thread);

	mailbox->pid = thread->pid;
	mailbox->tid = thread->tid;
	mailbox->is_foreign = thread->is_foreign;
	mailbox->thread = address_of(thread);
	if (!ask(thread, kind))
		return false;
	thread->pid = mailbox->pid;
	thread->tid = mailbox->tid;
	return true;
}

void report_loss(struct thread *thread, enum loss loss)
{
	if (!has_share(thread))
		return;
	mailbox_of(thread)->loss = loss;
	ask(thread, REQUEST_LOSS);
}
