/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/threads.h"

#include <linux/sched.h>

#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/mappings.h"
#include "capture/step/runtime/memory.h"
#include "capture/step/runtime/requests.h"
#include "capture/step/runtime/seeds.h"
#include "capture/step/runtime/targets.h"
#include "capture/step/runtime/trail.h"

IN_IMAGE long clone_thread(const struct thread *parent, struct thread *child);

static bool take_share(struct thread *thread)
{
	if (memory_map_share(thread))
		return true;
	atomic_store(&control_page()->failed_share, thread->share + 1);
	return false;
}

/* The supervisor has set up the first threads. Whichever of them starts first does this. */
void threads_begin_process(struct thread *first)
{
	struct process *process = this_process();
	uint64_t earlier_annex = settings()->earlier_annex;
	struct process *earlier = earlier_annex ? pointer_to(earlier_annex + PROCESS_PLACE) : NULL;
	bool keeps_image = handlers_take_over(&process->handlers, earlier), has_shares = true;

	process->has_begun = true;
	if (earlier)
		memory_free_earlier(earlier, keeps_image);
	memory_begin();
	for (struct thread *thread = process->threads; has_shares && thread; thread = thread->next)
		has_shares = take_share(thread);
	if (!has_shares || !tables_begin() || !targets_begin())
		cache_abandon(first, has_shares ? LOSS_MEMORY : LOSS_NONE);
}

/* A parent outside the child's pid namespace has no id in it. */
static void read_own_ids(struct thread *thread, bool is_new_process)
{
	thread->pid = (int32_t)system_call(getpid, 0);
	thread->tid = (int32_t)system_call(gettid, 0);
	thread->is_foreign |= is_new_process && system_call(getppid, 0) == 0;
}

void thread_start(struct thread *thread)
{
	if (!thread->tid) {
		read_own_ids(thread, thread->is_lodger);
		if (thread->is_foreign && !ask_for_ids(thread, REQUEST_IDS))
			cache_abandon(thread, LOSS_NONE);
	}
	trail_begin(thread);
	flow_begin_range(thread, thread->resume);
}

/* The supervisor follows the parent up to here, so the child begins in the parent's region. */
static bool ask_for_share(struct thread *parent, enum request_kind kind, uint32_t used)
{
	trail_flush(parent);
	mailbox_of(parent)->share = used;
	return ask(parent, kind);
}

static struct thread *find_area(struct thread *parent)
{
	struct process *process = this_process();
	struct thread *thread = process->threads;

	while (thread && __atomic_load_n(&thread->is_in_use, __ATOMIC_ACQUIRE))
		thread = thread->next;
	if (!ask_for_share(parent, REQUEST_THREAD_SHARE, thread ? thread->share : NO_SHARE))
		return NULL;
	if (thread || !(thread = memory_add_area()))
		return thread;
	thread->share = mailbox_of(parent)->share;
	thread->next = process->threads;
	process->threads = thread;
	return take_share(thread) ? thread : NULL;
}

static void inherit(struct thread *child, const struct thread *parent, uint64_t flags)
{
	__builtin_memcpy(child->registers, parent->registers, sizeof(child->registers));
	child->flags = child->registers[R11] = parent->flags;
	child->resume = child->registers[RCX] = parent->syscall_next;
	child->registers[RAX] = 0;
	child->held = parent->held;
	child->put_off = NULL;
	child->presence.both = child->is_going = false;
	child->sequence_field = &child->no_sequence;
	child->signal_stack = flags & CLONE_VFORK ? parent->signal_stack : 0;
	child->signal_stack_size = flags & CLONE_VFORK ? parent->signal_stack_size : 0;
	child->handlers = parent->handlers;
	if (!(flags & CLONE_SIGHAND)) {
		child->own_handlers = *parent->handlers;
		child->handlers = &child->own_handlers;
	}
	child->tid = 0;
	child->is_foreign = parent->is_foreign;
	child->is_lodger = parent->is_lodger || !(flags & CLONE_THREAD);
	child->is_vfork_child = flags & CLONE_VFORK;
	child->is_in_use = true;
}

bool thread_clone(struct thread *thread, uint64_t flags, long *result)
{
	struct thread *child;
	bool has_left_lock;

	mailbox_of(thread)->keeps_stack = flags & CLONE_VFORK;
	child = find_area(thread);
	if (!child) {
		cache_abandon(thread, LOSS_MEMORY);
		return false;
	}
	signals_hold_all(thread);
	inherit(child, thread, flags);
	child->seed = seeds_next(thread);
	this_process()->thread_count += !child->is_lodger;
	process_unlock();
	*result = clone_thread(thread, child);
	has_left_lock = flags & CLONE_VFORK && process_break_lock(child);
	process_lock(thread);
	/* SIGKILL has ended the child in the runtime, perhaps halfway through some change. */
	if (has_left_lock)
		cache_abandon(thread, LOSS_KILLED_LODGER);
	if (*result < 0 || flags & CLONE_VFORK) {
		this_process()->thread_count -= !child->is_lodger;
		child->is_in_use = false;
	}
	return true;
}

/* Sets up the child of a fork, whose inherited shares still belong to its parent. */
static void begin_forked(struct thread *thread, uint32_t share)
{
	struct process *process = this_process();

	process->handlers = *thread->handlers;
	thread->handlers = &process->handlers;
	for (struct thread *other = process->threads, *next; other; other = next) {
		next = other->next;
		if (other != thread)
			memory_free_area(other);
	}
	process->threads = thread;
	process->thread_count = 1;
	thread->next = NULL;
	thread->put_off = NULL;
	thread->is_lodger = thread->is_vfork_child = false;
	thread->share = share;
	read_own_ids(thread, true);
	if (thread->pid == 1)
		handlers_give_back(thread->handlers, true);
	mappings_begin_forked();
	process->switch_count = 0;
	if (!take_share(thread) || !ask_for_ids(thread, REQUEST_HELLO))
		cache_abandon(thread, LOSS_NONE);
	trail_begin(thread);
}

/* The lock is held throughout, so the child's copy of the tables is a sound one. */
bool thread_fork(struct thread *thread, long *result)
{
	uint64_t seed = seeds_next(thread);
	uint32_t share;

	if (!ask_for_share(thread, REQUEST_FORK_SHARE, NO_SHARE)) {
		cache_abandon(thread, LOSS_NONE);
		return false;
	}
	share = mailbox_of(thread)->share;
	/* The child must be able to tell its parent's signals from its own. */
	signals_hold_all(thread);
	*result = clone_thread(thread, NULL);
	if (*result < 0)
		ask(thread, REQUEST_DROP_SHARE);
	if (*result == 0) {
		thread->seed = seed;
		begin_forked(thread, share);
	}
	return true;
}
