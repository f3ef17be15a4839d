/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/followed_threads.h"

#include "capture/step/follower/sending.h"
#include "capture/step/supervisor/code_mappings.h"
#include "capture/step/supervisor/member_files.h"
#include "capture/step/supervisor/trails.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"

struct base thread_bequest(struct family *family, struct seat *seat)
{
	struct base base = { 0 };

	trail_follow(family, seat);
	pthread_mutex_lock(&seat->lock);
	if (seat->follower)
		base = callers_bequest(&seat->follower->callers);
	/* Go's monitor is left out, but a thread that it starts does the program's work. */
	if (base.region && base.region == family->function_maps->left_out)
		base = seat->follower->callers.base;
	pthread_mutex_unlock(&seat->lock);
	return base;
}

bool thread_follow(struct family *family, struct seat *seat, struct base base,
		   struct seat *stack_owner)
{
	struct follower *follower =
		follower_create(&family->following, &seat->member->shadows, base);

	if (!follower)
		return false;
	follower->thread = seat->member->leader;
	if (stack_owner) {
		pthread_mutex_lock(&stack_owner->lock);
		if (stack_owner->follower)
			callers_copy_stack(&follower->callers, &stack_owner->follower->callers);
		pthread_mutex_unlock(&stack_owner->lock);
	}
	pthread_mutex_lock(&seat->lock);
	seat->follower = follower;
	seat->thread = (struct named_thread){ 0 };
	pthread_mutex_unlock(&seat->lock);
	return true;
}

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

/* A thread is dated from its process's birth, so that it does not begin after its samples. */
static void meet(struct family *family, struct seat *seat)
{
	seat->thread = seat->member->leader;
	seat->thread.tid = __atomic_load_n(&seat->share->tid, __ATOMIC_ACQUIRE);
	seat->thread.pid = seat->share->pid;
	if (seat->thread.tid && seat->thread.tid != seat->member->leader.pid)
		report(family, seat, PEBT_FORK, seat->member->birth + 1);
}

void thread_look_at(struct family *family, struct seat *seat)
{
	struct member *member = seat->member;
	struct named_thread thread;
	uint64_t time;
	bool is_renamed;

	if (!seat->thread.tid)
		meet(family, seat);
	thread = seat->thread;
	if (!thread.tid || !seat->follower)
		return;
	/* After an exec, /proc has the name of the next program. */
	is_renamed = thread.pid == member->leader.pid && thread_update_name(&thread) &&
		     !member_has_ended(member);
	if (is_renamed)
		seat->thread = thread;
	if (is_renamed && thread.tid == thread.pid)
		member->leader = thread;
	pthread_mutex_lock(&seat->lock);
	seat->follower->thread = seat->thread;
	time = seat->follower->time ? seat->follower->time + 1 : member->birth + 2;
	pthread_mutex_unlock(&seat->lock);
	if (is_renamed)
		report(family, seat, PEBT_NAME, time);
}

void thread_place_accesses(struct family *family, struct seat *seat)
{
	if (!family->following.model)
		return;
	trail_follow(family, seat);
	pthread_mutex_lock(&seat->lock);
	if (seat->follower)
		code_mappings_place(family, seat->member, seat->follower->meter.samples.items,
				    seat->follower->meter.samples.count);
	pthread_mutex_unlock(&seat->lock);
}

void thread_poll(struct family *family, struct seat *seat)
{
	unsigned head = atomic_load(&seat->share->head);

	if (head == seat->polled_head || !seat->follower)
		return;
	seat->polled_head = head;
	thread_look_at(family, seat);
	outbox_send(&family->outbox);
	trail_follow(family, seat);
	thread_place_accesses(family, seat);
	pthread_mutex_lock(&seat->lock);
	follower_flush(seat->follower);
	pthread_mutex_unlock(&seat->lock);
}

void thread_finish(struct family *family, struct seat *seat)
{
	struct follower *follower = seat->follower;

	if (!follower)
		return;
	if (!seat->thread.tid)
		thread_look_at(family, seat);
	pthread_mutex_lock(&seat->lock);
	seat->follower = NULL;
	pthread_mutex_unlock(&seat->lock);
	routing_free(&seat->routing);
	if (!follower_finish(follower))
		family_report_loss(family, seat->member, LOSS_MEMORY);
	/* A thread that has called exec has not exited: it lives on in another family. */
	if (seat->thread.tid && !process_is_running(seat->thread.tid))
		report(family, seat, PEBT_EXIT, clock_now(CLOCK_MONOTONIC));
}
