/* SPDX-License-Identifier: MIT */
/* What entry.S calls once it has saved the program's registers. Each sets the thread's `resume`. */
#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/log.h"
#include "capture/step/runtime/pairs.h"
#include "capture/step/runtime/signals.h"
#include "capture/step/runtime/syscalls.h"
#include "capture/step/runtime/threads.h"

void dispatch(struct thread *thread);
void thread_begins(struct thread *thread);
IN_IMAGE _Noreturn void end_thread(uint32_t *is_in_use, uint64_t status);

#define CHECK_OFFSET(type, member, offset)                                                         \
	_Static_assert(offsetof(struct type, member) == (offset), "entry.S must agree")

CHECK_OFFSET(thread, flags, THREAD_FLAGS);
CHECK_OFFSET(thread, resume, THREAD_RESUME);
CHECK_OFFSET(thread, target, THREAD_TARGET);
CHECK_OFFSET(thread, self, THREAD_SELF);
CHECK_OFFSET(thread, held, THREAD_HELD);
CHECK_OFFSET(thread, releasing, THREAD_RELEASING);
CHECK_OFFSET(thread, signal_stack, THREAD_SIGNAL_STACK);
CHECK_OFFSET(thread, signal_stack_size, THREAD_SIGNAL_STACK_SIZE);
CHECK_OFFSET(thread, arithmetic_flags, THREAD_ARITHMETIC_FLAGS);
CHECK_OFFSET(thread, exit, THREAD_EXIT);
CHECK_OFFSET(process, is_leaving, PROCESS_IS_LEAVING);
CHECK_OFFSET(process, handlers.addresses, PROCESS_HANDLERS);

/* A leaf that the CPU of --isa lacks is all zeros. */
static void answer_cpuid(struct thread *thread, const struct exit *exit)
{
	uint32_t leaf = (uint32_t)thread->registers[RAX],
		 subleaf = (uint32_t)thread->registers[RCX];

	for (size_t i = RAX; i <= RBX; i++)
		thread->registers[i] = 0;
	for (size_t number = 0; number < settings()->cpuid_leaf_count; number++) {
		const struct cpuid_leaf *known = &settings()->cpuid_leaves[number];

		for (size_t i = RAX;
		     known->leaf == leaf && (!known->has_subleaves || known->subleaf == subleaf) &&
		     i <= RBX;
		     i++)
			thread->registers[i] = known->registers[i];
	}
	thread->resume = address_of(at_place(exit->link));
}

static void renew(struct thread *thread, const struct exit *exit)
{
	struct fragment *old = fragment_at(exit->fragment);

	if (exit->kind == EXIT_CHANGED)
		cache_invalidate_fragment(old);
	flow_go(thread, cache_find(thread, old->pc, old->lineage, NULL), old->pc);
	if (!this_process()->is_leaving &&
	    thread->pair_generation != this_process()->pair_generation)
		pairs_retire_stale(thread);
}

static void follow_exit(struct thread *thread, struct exit *exit)
{
	switch (exit->kind) {
	case EXIT_DIRECT:
	case EXIT_INDIRECT:
		flow_take_branch(thread, exit,
				 exit->kind == EXIT_DIRECT ? exit->target : thread->target, false);
		break;
	case EXIT_LANDING:
		flow_go(thread, cache_link_landing(thread, lineage_of(thread), exit), exit->target);
		break;
	case EXIT_CONTINUE:
		flow_go(thread, cache_find(thread, exit->target, exit->point, exit), exit->target);
		break;
	case EXIT_WITHIN:
		thread->is_unrecorded = false;
		thread->within_rsp = thread->registers[RSP];
		flow_begin_range(thread, exit->target);
		break;
	case EXIT_RESTART:
		flow_abort_sequence(thread);
		log_break(thread, 0, 0);
		flow_begin_range(thread, exit->target);
		break;
	case EXIT_GATE:
	case EXIT_CHANGED:
		renew(thread, exit);
		break;
	case EXIT_CPUID:
		answer_cpuid(thread, exit);
		break;
	default:
		cache_abandon(thread, exit->loss);
		thread->resume = exit->target;
	}
}

static void begin(struct thread *thread)
{
	process_lock();
	if (!this_process()->is_leaving && !control_is_served(settings()->control))
		cache_abandon(thread, LOSS_NONE);
}

static void end(struct thread *thread, enum syscall_outcome outcome)
{
	bool goes_native =
		this_process()->is_leaving && thread->resume - address_of(region) >= REGION_SIZE;

	if (!thread->has_left && (goes_native || outcome == SYSCALL_ENDS_THREAD))
		thread_leave(thread);
	thread->has_left |= goes_native;
	process_unlock();
	if (outcome == SYSCALL_ENDS_THREAD)
		end_thread(&thread->is_in_use, thread->registers[RDI]);
	if (outcome == SYSCALL_RETURNS_FROM_SIGNAL) {
		thread->held = 0;
		return_from_signal(frame_to_return_from(thread));
	}
}

void dispatch(struct thread *thread)
{
	enum syscall_outcome outcome = SYSCALL_GOES_ON;
	struct exit *exit = exit_at(thread->exit);

	thread->flags = with_arithmetic_flags(thread->flags, thread->arithmetic_flags);
	begin(thread);
	if (thread->exit == SIGNAL_EXIT)
		signal_deliver(thread);
	else if (exit->kind == EXIT_SYSCALL)
		outcome = syscall_handle(thread, exit);
	else
		follow_exit(thread, exit);
	end(thread, outcome);
}

void thread_begins(struct thread *thread)
{
	syscalls_fill_filter(thread->syscall_filter);
	begin(thread);
	thread_start(thread);
	end(thread, SYSCALL_GOES_ON);
}
