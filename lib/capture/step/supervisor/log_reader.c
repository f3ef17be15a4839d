/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/log_reader.h"

#include "capture/step/supervisor/count_report.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"

static void report(struct family *family, const struct seat *seat, enum pebt_sideband_type type,
		   uint64_t time)
{
	const struct member *member = seat->member;
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, type);

	if (type == PEBT_NAME)
		record->name = seat->thread.name;
	else
		record->parent_pid = record->parent_tid = seat->thread.tid == member->leader.pid
								  ? member->parent
								  : member->leader.pid;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = seat->thread, .time = time }, &draft);
}

static void send_branches(struct family *family, struct seat *seat, enum message_kind kind,
			  uint64_t period)
{
	outbox_put_list(
		&family->outbox,
		(struct message){
			.kind = kind, .thread = seat->thread, .time = seat->time, .value = period },
		seat->branches.items, seat->branches.count, sizeof(*seat->branches.items));
	seat->branches.count = 0;
}

/* In an ordered trace, branches have no times, so they get the time at which they are read. */
static void send_ordered_branches(struct family *family, struct seat *seat)
{
	if (family->orders->settings.mode != ENGINE_ORDER)
		return;
	seat->time = clock_now(CLOCK_MONOTONIC);
	send_branches(family, seat, MESSAGE_BRANCHES, 0);
}

void log_end_thread(struct family *family, struct seat *seat)
{
	send_ordered_branches(family, seat);
	seat->branches.count = 0;
	/* A thread that has called exec has not exited: it lives on in another family. */
	if (seat->thread.tid && !process_is_running(seat->thread.tid))
		report(family, seat, PEBT_EXIT, clock_now(CLOCK_MONOTONIC));
}

static void begin_thread(struct family *family, struct seat *seat, int32_t pid, int32_t tid)
{
	log_end_thread(family, seat);
	seat->thread = seat->member->leader;
	seat->thread.pid = pid;
	seat->thread.tid = tid;
	/* Date the thread from its process's birth, so that it does not begin after its samples. */
	if (tid != seat->member->leader.pid)
		report(family, seat, PEBT_FORK, seat->member->birth + 1);
}

/* After an exec, /proc has the name of the next program. */
static void update_name(struct family *family, struct seat *seat, uint64_t time)
{
	struct named_thread thread = seat->thread;

	if (!thread_update_name(&thread) || member_has_ended(seat->member) ||
	    thread.pid != seat->member->leader.pid)
		return;
	seat->thread = thread;
	if (thread.tid == thread.pid)
		seat->member->leader = thread;
	report(family, seat, PEBT_NAME, time);
}

bool log_drain(struct family *family, struct seat *seat)
{
	struct share *share = seat->share;
	unsigned head = atomic_load(&share->log_head), tail = atomic_load(&share->log_tail);
	bool has_name = false;

	if (head - tail - 1 >= LOG_WORDS)
		return false;
	for (; tail != head; tail++) {
		uint64_t word = share->log[tail % LOG_WORDS],
			 value = word & ((UINT64_C(1) << LOG_KIND_SHIFT) - 1);
		enum log_kind kind = (enum log_kind)(word >> LOG_KIND_SHIFT);
		uint32_t high = (uint32_t)(value >> 32), low = (uint32_t)value;

		if (kind == LOG_THREAD)
			begin_thread(family, seat, (int32_t)high, (int32_t)low);
		if (kind == LOG_THREAD || !has_name)
			update_name(family, seat,
				    seat->time ? seat->time + 1 : seat->member->birth + 2);
		has_name = true;
		if (kind == LOG_BRANCH &&
		    !array_append(&seat->branches, branch_between(&family->records, high, low)))
			family_report_loss(family, seat->member, LOSS_MEMORY);
		if (kind == LOG_TIME)
			seat->time = value;
		if (kind == LOG_SAMPLE)
			send_branches(family, seat, MESSAGE_STACK, value);
		if (kind == LOG_INTERRUPTED || kind == LOG_RESUMED)
			sums_add(&seat->member->stops,
				 (struct sum_key){ .first = high, .second = low },
				 kind == LOG_RESUMED ? -1 : 1);
	}
	atomic_store(&share->log_tail, tail);
	send_ordered_branches(family, seat);
	return true;
}
