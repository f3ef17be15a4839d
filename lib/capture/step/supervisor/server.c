/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/server.h"

#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/step/supervisor/client_requests.h"
#include "capture/step/supervisor/followed_threads.h"
#include "capture/step/supervisor/harnesses.h"
#include "capture/step/supervisor/identity.h"
#include "capture/step/supervisor/measuring.h"
#include "capture/step/supervisor/member_files.h"
#include "capture/step/supervisor/routing.h"
#include "capture/step/supervisor/tracee.h"
#include "capture/step/supervisor/trails.h"
#include "capture/step/supervisor/translate.h"
#include "capture/system/system_files.h"

/* The time between two polls of the processes. A short-lived one soon vanishes, with its name. */
#define SHORTEST_ROUND_NS NS_PER_MS
#define LONGEST_ROUND_NS (50 * NS_PER_MS)

/* A fork that has made no request by then was killed before it could. */
#define FORK_PATIENCE_NS (60 * NS_PER_SECOND)

/* In place of a share's number: the server is only to wake up. */
#define NO_CALLER UINT_MAX

/* The recorder knows how the command itself ended. */
static void report_failure(struct family *family, const struct member *member)
{
	bool is_command = member->is_known && member->leader.pid == family->orders->pid;

	if (!member->has_succeeded && !member->has_escaped && !is_command)
		outbox_put(&family->outbox,
			   (struct message){ .kind = MESSAGE_FAILURE, .thread = member->leader },
			   NULL, 0);
}

static void retire(struct family *family, struct member *member, bool is_running)
{
	array_each (number, &member->seats) {
		if (is_running)
			thread_look_at(family, family->seats.items[*number]);
		trail_catch_up(family, family->seats.items[*number]);
	}
	measuring_end(family, member);
	array_each (number, &member->seats) {
		thread_finish(family, family->seats.items[*number]);
		member->has_succeeded |= family->seats.items[*number]->share->has_succeeded;
	}
	if (!is_running)
		report_failure(family, member);
	family_remove_member(family, member);
}

static enum loss greet(struct family *family, struct member *member, struct mailbox *mailbox)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_FORK);

	/* On failure its share is never reused, since there is no way to tell when it ends. */
	if (member->is_known || !identify(member->parent, mailbox) ||
	    !member_open(member, mailbox->pid, mailbox->tid))
		return LOSS_UNREACHABLE;
	record->parent_pid = record->parent_tid = member->parent;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = member->leader, .time = member->birth },
			    &draft);
	return LOSS_NONE;
}

static struct inheritance inheritance_from(struct family *family, struct seat *seat)
{
	return (struct inheritance){ .base = thread_bequest(family, seat),
				     .is_from_harness = seat->member->measurement.is_in_harness,
				     .test = seat->member->measurement.test };
}

static enum loss follow_exec(const struct server *server, struct seat *seat,
			     const struct mailbox *mailbox)
{
	thread_poll(server->family, seat);
	return server->follow_exec(server->context, mailbox->tid,
				   inheritance_from(server->family, seat));
}

/* Has the core dump show each sleeping thread at the program's own SYSCALL. */
static void prepare_core(const struct family *family, const struct member *member, pid_t crashed)
{
	tracee_list threads = { 0 };

	tracees_stop(&threads, member->leader.pid, crashed);
	array_each (tracee, &threads) {
		tracee_leave_runtime(tracee, member->memory, family->annex);
		tracee_restart_system_call(tracee);
	}
	tracees_release(&threads);
	array_free(&threads);
}

/* NULL if the number is not that of a seat in use. */
static struct seat *seat_in_use(const struct family *family, uint32_t number)
{
	return number < family->seats.count && family->seats.items[number]->member
		       ? family->seats.items[number]
		       : NULL;
}

static enum loss give_thread_share(struct family *family, struct seat *parent,
				   struct mailbox *mailbox)
{
	struct base base = thread_bequest(family, parent);
	struct seat *seat = seat_in_use(family, mailbox->share);

	if (seat && seat != parent && seat->member == parent->member) {
		trail_catch_up(family, seat);
		thread_finish(family, seat);
		trail_reset(seat);
	} else {
		seat = seat_in_use(family,
				   mailbox->share = family_add_seat(family, parent->member));
	}
	return seat && thread_follow(family, seat, base, mailbox->keeps_stack ? parent : NULL)
		       ? LOSS_NONE
		       : LOSS_MEMORY;
}

static enum loss give_fork_share(struct family *family, struct seat *parent,
				 struct mailbox *mailbox)
{
	struct inheritance inheritance = inheritance_from(family, parent);
	struct member *child = family_add_member(family, parent->member);
	struct seat *seat =
		child ? seat_in_use(family, mailbox->share = family_add_seat(family, child)) : NULL;

	return seat && thread_follow(family, seat, measuring_begin(family, child, inheritance),
				     parent)
		       ? LOSS_NONE
		       : LOSS_MEMORY;
}

static void drop_share(struct family *family, struct seat *seat)
{
	if (seat && !seat->member->is_known)
		retire(family, seat->member, true);
}

static void read_names(struct family *family, struct seat *asker, bool of_all)
{
	for (size_t i = 0; i < (of_all ? asker->member->seats.count : 1); i++) {
		struct seat *seat =
			of_all ? family->seats.items[asker->member->seats.items[i]] : asker;

		thread_look_at(family, seat);
		thread_place_accesses(family, seat);
	}
}

static enum loss handle(const struct server *server, struct seat *seat, struct mailbox *mailbox)
{
	struct family *family = server->family;
	struct member *member = seat->member;
	enum loss loss = mailbox->loss;

	switch (mailbox->kind) {
	case REQUEST_TRANSLATE:
		return translate(family, member, mailbox);
	case REQUEST_ROUTES:
		routing_hand_over(seat, &mailbox->translation);
		return LOSS_NONE;
	case REQUEST_THREAD_SHARE:
		return give_thread_share(family, seat, mailbox);
	case REQUEST_FORK_SHARE:
		return give_fork_share(family, seat, mailbox);
	case REQUEST_DROP_SHARE:
		if (member->is_known)
			drop_share(family, seat_in_use(family, mailbox->share));
		return LOSS_NONE;
	case REQUEST_HELLO:
		return greet(family, member, mailbox);
	case REQUEST_IDS:
		return identify(member->leader.pid, mailbox) ? LOSS_NONE : LOSS_UNREACHABLE;
	case REQUEST_DRAIN:
		if (!seat->thread.tid)
			thread_look_at(family, seat);
		return trail_make_room(family, seat, mailbox->size) ? LOSS_NONE : LOSS_MEMORY;
	case REQUEST_NAMES:
		read_names(family, seat, mailbox->ends_all);
		return LOSS_NONE;
	case REQUEST_CLIENT:
		client_request(family, seat, mailbox);
		return LOSS_NONE;
	case REQUEST_HOOK:
		harness_take_hook(family, seat, mailbox);
		return LOSS_NONE;
	case REQUEST_EXEC:
		return follow_exec(server, seat, mailbox);
	case REQUEST_SIZE:
		mailbox->size = member_size(member);
		return LOSS_NONE;
	case REQUEST_CRASH:
		prepare_core(family, member, mailbox->tid);
		return LOSS_NONE;
	default:
		return loss < LOSS_COUNT ? loss : LOSS_INSTRUCTION;
	}
}

static void note_loss(const struct server *server, struct member *member,
		      const struct mailbox *mailbox, enum loss loss)
{
	/* The exec of a lodger leaves the process that it lodges in as it was. */
	bool is_lodgers =
		mailbox->is_lodger && (mailbox->kind == REQUEST_EXEC || loss == LOSS_PRIVILEGED);

	if (atomic_load(server->stage) == STAGE_STOPPED ||
	    (member->is_known && member_has_ended(member)))
		return;
	if (is_lodgers)
		family_report_lost_child(server->family, member, loss);
	else
		family_report_loss(server->family, member, loss);
}

static void answer(const struct server *server, uint32_t number)
{
	struct seat *seat = seat_in_use(server->family, number);
	struct mailbox *mailbox = seat ? &seat->share->mailbox : NULL;
	enum loss loss;

	if (!seat)
		return;
	family_take_permit(server->family);
	member_wake(server->family, seat->member);
	loss = handle(server, seat, mailbox);
	if (loss)
		note_loss(server, seat->member, mailbox, loss);
	member_rest(seat->member);
	family_return_permit(server->family);
	mailbox->loss = loss;
	if (atomic_exchange(&mailbox->state, MAILBOX_ANSWERED) == MAILBOX_AWAITED)
		syscall(SYS_futex, &mailbox->state, FUTEX_WAKE, 1);
}

static bool is_awaited(const struct member *member, uint64_t now)
{
	return member->is_known || (!member->has_escaped && now < member->birth + FORK_PATIENCE_NS);
}

static void note_failed_share(struct family *family)
{
	struct seat *seat =
		seat_in_use(family, atomic_exchange(&family->control->failed_share, 0) - 1);

	if (seat)
		family_report_loss(family, seat->member, LOSS_MEMORY);
}

/* Gives false if no process is left. */
static bool go_round(struct family *family, uint64_t now)
{
	bool has_any = false;

	family_take_permit(family);
	for (size_t i = family->members.count; i-- > 0;) {
		struct member *member = family->members.items[i];
		bool has_ended;

		member_wake(family, member);
		has_ended = member->is_known && member_has_ended(member);
		note_failed_share(family);
		if (has_ended) {
			retire(family, member, false);
			continue;
		}
		array_each (number, &member->seats) {
			thread_poll(family, family->seats.items[*number]);
			routing_look_at(family, family->seats.items[*number]);
		}
		has_any |= is_awaited(member, now);
		member_rest(member);
	}
	family_return_permit(family);
	outbox_send(&family->outbox);
	return has_any;
}

static void sleep_until_called(struct control *control, uint64_t timeout_ns)
{
	const struct timespec timeout = { .tv_nsec = (long)timeout_ns };

	atomic_store(&control->is_asleep, true);
	syscall(SYS_futex, &control->caller, FUTEX_WAIT, 0, &timeout);
	atomic_store(&control->is_asleep, false);
}

void server_wake(struct control *control)
{
	atomic_compare_exchange_strong(&control->caller, &(unsigned){ 0 }, NO_CALLER);
	syscall(SYS_futex, &control->caller, FUTEX_WAKE, 1);
}

static void serve(const struct server *server)
{
	struct control *control = server->family->control;
	uint64_t interval = SHORTEST_ROUND_NS, next_round = clock_now(CLOCK_MONOTONIC) + interval;
	uint32_t spins = 0;
	bool expects_more = false;

	while (atomic_load(server->stage) == STAGE_SERVING) {
		unsigned caller = atomic_exchange(&control->caller, 0);
		uint64_t now;

		if (caller && caller < TRAILS_CALLER) {
			answer(server, caller - 1);
			expects_more = true;
		}
		now = clock_now(CLOCK_MONOTONIC);
		if (now >= next_round || caller == NO_CALLER) {
			if (!go_round(server->family, now))
				break;
			interval = min_u64(2 * interval, LONGEST_ROUND_NS);
			next_round = now + interval;
		} else if (!atomic_load(&control->caller) && !trails_follow_some(server->family) &&
			   (!expects_more ||
			    !(expects_more = spin_while(&control->caller, 0, &spins)))) {
			sleep_until_called(control, next_round - now);
		}
	}
}

static bool follow_first_threads(struct family *family)
{
	struct member *member = *family->members.items;
	struct base base;
	bool ok = true;

	family_take_permit(family);
	member_wake(family, member);
	base = measuring_begin(family, member, family->inheritance);
	array_each (number, &member->seats)
		ok &= thread_follow(family, family->seats.items[*number], base, NULL);
	if (!ok)
		family_report_loss(family, member, LOSS_MEMORY);
	member_rest(member);
	family_return_permit(family);
	return ok;
}

void server_run(const struct server *server)
{
	struct family *family = server->family;

	if (follow_first_threads(family))
		serve(server);
	trails_stop_helpers(family);
	family_stop_serving(family);
	note_failed_share(family);
	family_take_permit(family);
	while (family->members.count) {
		struct member *member = family->members.items[family->members.count - 1];
		bool is_running;

		member_wake(family, member);
		is_running = member->is_known ? !member_has_ended(member)
					      : atomic_load(server->stage) == STAGE_STOPPED;
		if (is_running && atomic_load(server->stage) == STAGE_OUTLIVED)
			family_report_loss(family, member, LOSS_OUTLIVED);
		retire(family, member, is_running);
	}
	family_return_permit(family);
}
