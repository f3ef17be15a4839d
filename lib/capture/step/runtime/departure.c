/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/departure.h"

#include <sys/resource.h>
#include <time.h>

#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/memory.h"
#include "capture/step/runtime/requests.h"

enum {
	PAUSE_NS = 100000,
	/*
	 * About ten seconds. Only a thread that waits in the runtime, as for a vfork, needs more.
	 */
	MOST_PAUSES = 1 << 16,
};

struct census {
	bool has_straggler, has_sleeper;
};

/* A parked thread need not be waited for: it is told to wake in the program's own code. */
static void count(struct thread *thread, struct census *census)
{
	union presence seen = { .is_parked = true };
	const union presence gone = { .is_gone = true };

	if (!__atomic_load_n(&thread->is_in_use, __ATOMIC_ACQUIRE))
		return;
	/* One that has its own handlers must give them back itself. */
	if (thread->handlers == &thread->own_handlers)
		seen.both = __atomic_load_n(&thread->presence.both, __ATOMIC_ACQUIRE);
	else if (__atomic_compare_exchange_n(&thread->presence.both, &seen.both, gone.both, false,
					     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		seen = gone;
	census->has_straggler |= !seen.is_gone;
	census->has_sleeper |= !thread->is_going;
}

static struct census await_others(const struct thread *caller)
{
	const struct timespec pause = { .tv_nsec = PAUSE_NS };

	for (uint32_t pauses = 0;; pauses++) {
		struct census census = { 0 };

		for (struct thread *other = this_process()->threads; other; other = other->next)
			if (other != caller)
				count(other, &census);
		if (!census.has_straggler || pauses == MOST_PAUSES)
			return census;
		process_unlock();
		system_call(nanosleep, address_of(&pause));
		process_lock(caller);
	}
}

void depart(struct thread *thread)
{
	struct process *process = this_process();
	struct census census;

	thread->is_going = true;
	*thread->sequence_field = 0;
	if (thread->handlers == &thread->own_handlers)
		handlers_give_back(thread->handlers, false);
	if (thread->is_lodger || process->has_last_thread)
		return;
	process->has_last_thread = true;
	census = await_others(thread);
	if (census.has_straggler) {
		process->has_last_thread = false;
		return;
	}
	/* A handler that wakes a sleeper must find the program's own address in its frame. */
	handlers_give_back(&process->handlers, census.has_sleeper);
	memory_shrink(thread);
}

void depart_to_crash(struct thread *thread)
{
	struct rlimit limit = { 0 };

	system_call(prlimit64, 0, RLIMIT_CORE, 0, address_of(&limit));
	if (!limit.rlim_cur || thread->is_lodger || this_process()->has_last_thread)
		return;
	this_process()->has_last_thread = true;
	cache_abandon(thread, LOSS_NONE);
	if (await_others(thread).has_sleeper)
		ask_to_be_traced(thread, REQUEST_CRASH);
}
