/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/threads.h"

#include <linux/sched.h>

#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/log.h"
#include "capture/step/runtime/pairs.h"
#include "capture/step/runtime/requests.h"

IN_IMAGE long clone_thread(const struct thread *parent, struct thread *child);

static uint64_t area_of(const struct thread *thread)
{
	return address_of(thread) - THREAD_STACK_SIZE;
}

/*
 * The process holds no descriptor of the file, since the program would see that. But mremap() can
 * make a longer copy of the control page's mapping, and the share is then moved out of the copy's
 * end.
 */
static bool map_share(struct thread *thread)
{
	uint64_t offset = share_offset(thread->share), size = sizeof(struct share);
	long copy = system_call(mremap, address_of(settings()->control), 0, offset + size,
				MREMAP_MAYMOVE);

	thread->has_share = copy >= 0 && system_call(mremap, (uint64_t)copy + offset, size, size,
						     MREMAP_MAYMOVE | MREMAP_FIXED,
						     address_of(share_of(thread))) >= 0;
	if (copy >= 0)
		system_call(munmap, (uint64_t)copy, offset + (thread->has_share ? 0 : size));
	if (!thread->has_share)
		atomic_store(&settings()->control->has_failed_share, true);
	pairs_begin(thread);
	return thread->has_share;
}

static void begin_process(struct process *process)
{
	process->has_begun = true;
	process->threads_in_cache = process->settings.thread_count;
	system_call(madvise, address_of(process->settings.control), CONTROL_SIZE, MADV_DONTDUMP);
	handlers_take_over(&process->handlers);
}

/* Registers a thread that the supervisor has set up. */
static void adopt(struct thread *thread)
{
	struct process *process = this_process();

	if (!process->has_begun)
		begin_process(process);
	thread->handlers = &process->handlers;
	thread->is_in_use = true;
	thread->next = process->threads;
	process->threads = thread;
	if (!map_share(thread))
		cache_abandon(thread, LOSS_NONE);
}

void thread_start(struct thread *thread)
{
	if (!thread->handlers)
		adopt(thread);
	thread->is_unrecorded = settings()->has_within;
	thread->within_rsp = UINT64_MAX;
	log_begin_thread(thread);
	flow_begin_range(thread, thread->resume);
}

/* An area is reused without clearing its counts, since they are summed for the whole process. */
static struct thread *find_area(struct thread *parent)
{
	struct process *process = this_process();
	struct thread *thread = process->threads;
	char *area;

	while (thread && __atomic_load_n(&thread->is_in_use, __ATOMIC_ACQUIRE))
		thread = thread->next;
	if (thread)
		return thread;
	if (!ask(parent, REQUEST_THREAD_SHARE) || !(area = map_memory(THREAD_AREA_SIZE)))
		return NULL;
	thread = (struct thread *)(area + THREAD_STACK_SIZE);
	thread->self = thread;
	thread->share = mailbox_of(parent)->share;
	if (!map_share(thread))
		return NULL;
	thread->next = process->threads;
	return process->threads = thread;
}

static void inherit(struct thread *child, const struct thread *parent, uint64_t flags,
		    uint64_t next)
{
	__builtin_memcpy(child->registers, parent->registers, sizeof(child->registers));
	child->flags = child->registers[R11] = parent->flags;
	child->resume = child->registers[RCX] = next;
	child->registers[RAX] = 0;
	child->held = parent->held;
	child->signal_stack = flags & CLONE_VFORK ? parent->signal_stack : 0;
	child->signal_stack_size = flags & CLONE_VFORK ? parent->signal_stack_size : 0;
	child->handlers = parent->handlers;
	if (!(flags & CLONE_SIGHAND)) {
		child->own_handlers = *parent->handlers;
		child->handlers = &child->own_handlers;
	}
	child->is_vfork_child = flags & CLONE_VFORK;
	child->is_in_use = true;
}

bool thread_clone(struct thread *thread, uint64_t flags, uint64_t next, long *result)
{
	struct thread *child = find_area(thread);

	if (!child) {
		cache_abandon(thread, LOSS_MEMORY);
		return false;
	}
	signals_hold_all(thread);
	inherit(child, thread, flags, next);
	this_process()->threads_in_cache += !child->is_vfork_child;
	process_unlock();
	*result = clone_thread(thread, child);
	process_lock();
	if (*result < 0 && !(flags & CLONE_VFORK))
		this_process()->threads_in_cache--;
	if (*result < 0 || flags & CLONE_VFORK)
		child->is_in_use = false;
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
			system_call(munmap, area_of(other), THREAD_AREA_SIZE);
	}
	process->threads = thread;
	process->threads_in_cache = 1;
	thread->next = NULL;
	thread->is_vfork_child = false;
	thread->share = share;
	if (!map_share(thread) || !ask_as_thread(thread, REQUEST_HELLO))
		cache_abandon(thread, LOSS_NONE);
	else
		log_begin_thread(thread);
}

/* The lock is held throughout, so the child's copy of the tables is a sound one. */
bool thread_fork(struct thread *thread, uint64_t next, long *result)
{
	uint32_t share;

	if (!ask(thread, REQUEST_FORK_SHARE)) {
		cache_abandon(thread, LOSS_NONE);
		return false;
	}
	share = mailbox_of(thread)->share;
	*result = clone_thread(thread, NULL);
	if (*result < 0)
		ask(thread, REQUEST_DROP_SHARE);
	if (*result == 0) {
		begin_forked(thread, share);
		flow_begin_range(thread, next);
	}
	return true;
}

void thread_leave(struct thread *thread)
{
	struct process *process = this_process();
	bool is_last =
		!thread->is_vfork_child && !--process->threads_in_cache && process->is_leaving;

	if (!is_last && thread->handlers != &thread->own_handlers)
		return;
	signals_hold_all(thread);
	handlers_give_back(thread->handlers);
	if (!is_last)
		return;
	cache_free();
	for (struct thread *other = process->threads; other; other = other->next) {
		system_call(munmap, address_of(share_of(other)), sizeof(struct share));
		other->has_share = false;
	}
	system_call(munmap, address_of(process->settings.control), CONTROL_SIZE);
}
