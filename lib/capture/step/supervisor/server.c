/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/server.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/step/supervisor/count_report.h"
#include "capture/step/supervisor/harvest.h"
#include "capture/step/supervisor/log_reader.h"
#include "capture/step/supervisor/translate.h"
#include "capture/system/system_files.h"

/* The time between two polls of the processes. A short-lived one soon vanishes, with its name. */
#define SHORTEST_ROUND_NS NS_PER_MS
#define LONGEST_ROUND_NS (50 * NS_PER_MS)

/* A fork that has made no request by then was killed before it could. */
#define FORK_PATIENCE_NS (60 * NS_PER_SECOND)

static void retire(struct family *family, struct member *member)
{
	array_each (number, &member->seats) {
		log_drain(family, &family->seats.items[*number]);
		log_end_thread(family, &family->seats.items[*number]);
		harvest_all(family, *number);
	}
	if (!count_report(family, member))
		family_report_loss(family, member, LOSS_MEMORY);
	family_remove_member(family, member);
}

/*
 * Checks that `memory` is that of the mailbox's thread. In another pid namespace, the id that a
 * thread reports belongs to a different process here.
 */
static bool is_behind(int memory, struct mailbox *mailbox)
{
	uint64_t nonce = clock_now(CLOCK_MONOTONIC), seen = 0;

	mailbox->nonce = nonce;
	return pread(memory, &seen, sizeof(seen),
		     (off_t)(mailbox->thread + THREAD_SIZE +
			     offsetof(struct share, mailbox.nonce))) > 0 &&
	       seen == nonce;
}

static enum loss greet(struct family *family, struct member *member, struct mailbox *mailbox)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_FORK);

	if (member->memory >= 0 || !member_open(member, mailbox->pid, mailbox->tid) ||
	    !is_behind(member->memory, mailbox)) {
		/* Its share is never reused, since there is no way to tell when it ends. */
		close(member->memory);
		member->memory = -1;
		return LOSS_UNREACHABLE;
	}
	record->parent_pid = record->parent_tid = member->parent;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = member->leader, .time = member->birth },
			    &draft);
	return LOSS_NONE;
}

static enum loss follow_exec(const struct server *server, struct seat *seat,
			     struct mailbox *mailbox)
{
	pid_t tid = mailbox->tid;
	int memory = open_system_file(O_RDONLY, "/proc/%d/mem", tid);
	bool is_reachable = is_behind(memory, mailbox);

	close(memory);
	log_drain(server->family, seat);
	outbox_send(&server->family->outbox);
	return is_reachable ? server->follow_exec(server->context, tid, mailbox->signal_mask)
			    : LOSS_UNREACHABLE;
}

static enum loss give_share(struct family *family, struct member *member, struct mailbox *mailbox)
{
	uint32_t number = member ? family_add_seat(family, member) : KEY_NONE;

	mailbox->share = number;
	return number == KEY_NONE ? LOSS_MEMORY : LOSS_NONE;
}

static void drop_share(struct family *family, uint32_t number)
{
	struct member *member =
		number < family->seats.count ? family->seats.items[number].member : NULL;

	if (member && member->memory < 0)
		family_remove_member(family, member);
}

static enum loss handle(const struct server *server, uint32_t number, struct member *member,
			struct mailbox *mailbox)
{
	struct family *family = server->family;
	enum loss loss = mailbox->loss;

	switch (mailbox->kind) {
	case REQUEST_TRANSLATE:
		return translate(family, member, mailbox);
	case REQUEST_THREAD_SHARE:
		return give_share(family, member, mailbox);
	case REQUEST_FORK_SHARE:
		return give_share(family, family_add_member(family, member), mailbox);
	case REQUEST_DROP_SHARE:
		if (mailbox->share != number)
			drop_share(family, mailbox->share);
		return LOSS_NONE;
	case REQUEST_HELLO:
		return greet(family, member, mailbox);
	case REQUEST_DRAIN:
		log_drain(family, &family->seats.items[number]);
		return LOSS_NONE;
	case REQUEST_HARVEST:
		return harvest_and_clear_pairs(family, number);
	case REQUEST_EXEC:
		return follow_exec(server, &family->seats.items[number], mailbox);
	default:
		return loss < LOSS_COUNT ? loss : LOSS_INSTRUCTION;
	}
}

static void answer(const struct server *server, uint32_t number)
{
	struct family *family = server->family;
	struct member *member =
		number < family->seats.count ? family->seats.items[number].member : NULL;
	struct mailbox *mailbox = member ? &family->seats.items[number].share->mailbox : NULL;
	enum loss loss;

	if (!member)
		return;
	loss = handle(server, number, member, mailbox);
	if (loss && !atomic_load(server->is_stopping) &&
	    (member->memory < 0 || !member_has_ended(member)))
		family_report_loss(family, member, loss);
	mailbox->loss = loss;
	if (atomic_exchange(&mailbox->state, MAILBOX_ANSWERED) == MAILBOX_AWAITED)
		syscall(SYS_futex, &mailbox->state, FUTEX_WAKE, 1);
}

static bool is_awaited(const struct member *member, uint64_t now)
{
	return member->memory >= 0 ||
	       (!member->has_escaped && now < member->birth + FORK_PATIENCE_NS);
}

/* Gives false if no process is left. */
static bool go_round(struct family *family, uint64_t now)
{
	bool has_any = false;

	for (size_t i = family->members.count; i-- > 0;) {
		struct member *member = family->members.items[i];

		if (member->memory >= 0 && member_has_ended(member)) {
			retire(family, member);
			continue;
		}
		array_each (number, &member->seats)
			log_drain(family, &family->seats.items[*number]);
		has_any |= is_awaited(member, now);
	}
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
	atomic_compare_exchange_strong(&control->caller, &(unsigned){ 0 }, UINT_MAX);
	syscall(SYS_futex, &control->caller, FUTEX_WAKE, 1);
}

static void serve(const struct server *server)
{
	struct control *control = server->family->control;
	uint64_t interval = SHORTEST_ROUND_NS, next_round = clock_now(CLOCK_MONOTONIC) + interval;
	uint32_t spins = 0;

	while (!atomic_load(server->is_stopping)) {
		unsigned caller = atomic_exchange(&control->caller, 0);
		uint64_t now;

		if (caller)
			answer(server, caller - 1);
		now = clock_now(CLOCK_MONOTONIC);
		if (now >= next_round) {
			if (!go_round(server->family, now))
				break;
			interval = min_u64(2 * interval, LONGEST_ROUND_NS);
			next_round = now + interval;
		} else if (!caller || !spin_while(&control->caller, 0, &spins)) {
			sleep_until_called(control, next_round - now);
		}
	}
}

void server_run(const struct server *server)
{
	struct family *family = server->family;

	serve(server);
	family_stop_serving(family);
	if (atomic_load(&family->control->has_failed_share))
		family_report_loss(family, &(struct member){ 0 }, LOSS_MEMORY);
	while (family->members.count)
		retire(family, family->members.items[family->members.count - 1]);
}
