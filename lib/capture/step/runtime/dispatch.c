/* SPDX-License-Identifier: MIT */
/* What entry.S calls once it has saved the program's registers. Each sets the thread's `resume`. */
#include "capture/step/runtime/departure.h"
#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/put_off.h"
#include "capture/step/runtime/requests.h"
#include "capture/step/runtime/routes.h"
#include "capture/step/runtime/signals.h"
#include "capture/step/runtime/syscalls.h"
#include "capture/step/runtime/targets.h"
#include "capture/step/runtime/threads.h"
#include "capture/step/runtime/trail.h"

void dispatch(struct thread *thread);
_Noreturn void dispatch_put_off(struct thread *thread);
void thread_begins(struct thread *thread);
IN_IMAGE _Noreturn void end_thread(uint32_t *is_in_use, uint64_t status);

#define CHECK_OFFSET(type, member, offset)                                                         \
	_Static_assert(offsetof(struct type, member) == (offset), "entry.S must agree")

CHECK_OFFSET(thread, flags, THREAD_FLAGS);
CHECK_OFFSET(thread, resume, THREAD_RESUME);
CHECK_OFFSET(thread, resumed_r11, THREAD_RESUMED_R11);
CHECK_OFFSET(thread, trail, THREAD_TRAIL);
CHECK_OFFSET(thread, target, THREAD_TARGET);
CHECK_OFFSET(thread, self, THREAD_SELF);
CHECK_OFFSET(thread, held, THREAD_HELD);
CHECK_OFFSET(thread, releasing, THREAD_RELEASING);
CHECK_OFFSET(thread, signal_stack, THREAD_SIGNAL_STACK);
CHECK_OFFSET(thread, signal_stack_size, THREAD_SIGNAL_STACK_SIZE);
CHECK_OFFSET(thread, arithmetic_flags, THREAD_ARITHMETIC_FLAGS);
CHECK_OFFSET(thread, exit, THREAD_EXIT);
CHECK_OFFSET(thread, syscall_next, THREAD_SYSCALL_NEXT);
CHECK_OFFSET(thread, syscall_return, THREAD_SYSCALL_RETURN);
CHECK_OFFSET(thread, sequence_field, THREAD_SEQUENCE_FIELD);
CHECK_OFFSET(thread, put_off, THREAD_PUT_OFF);
CHECK_OFFSET(thread, presence.is_parked, THREAD_IS_PARKED);
CHECK_OFFSET(thread, presence.is_gone, THREAD_IS_GONE);
CHECK_OFFSET(thread, is_going, THREAD_IS_GOING);
CHECK_OFFSET(thread, syscall_filter, THREAD_SYSCALL_FILTER);
CHECK_OFFSET(process, is_leaving, PROCESS_IS_LEAVING);
CHECK_OFFSET(process, extent, PROCESS_EXTENT);
CHECK_OFFSET(process, handlers.addresses, PROCESS_HANDLERS);

/* A leaf that the CPU of --isa lacks is all zeros. */
static void answer_cpuid(struct thread *thread)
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
}

/* Valgrind's convention: RAX points to the request, and RDX takes the answer. */
static void answer_client_request(struct thread *thread)
{
	enum {
		RUNNING_ON_VALGRIND = 0x1001
	};
	uint64_t *request = mailbox_of(thread)->client_request;

	if (!can_read(thread->registers[RAX], 2 * sizeof(*request)))
		return;
	__builtin_memcpy(request, pointer_to(thread->registers[RAX]), 2 * sizeof(*request));
	if (request[0] == RUNNING_ON_VALGRIND)
		thread->registers[RDX] = 1;
	else
		ask(thread, REQUEST_CLIENT);
}

static void show_hook(struct thread *thread, const struct exit *exit)
{
	mailbox_of(thread)->hook = exit->reason;
	__builtin_memcpy(mailbox_of(thread)->registers, thread->registers,
			 sizeof(thread->registers));
	if (ask(thread, REQUEST_HOOK))
		__builtin_memcpy(thread->registers, mailbox_of(thread)->registers,
				 (RBX + 1) * sizeof(*thread->registers));
}

static void renew(struct thread *thread, const struct exit *exit)
{
	struct fragment *old = fragment_at(exit->fragment);

	if (exit->kind == EXIT_CHANGED)
		patch_out(old);
	flow_go(thread, cache_find(thread, old->facts.pc), old->facts.pc);
}

static void follow_exit(struct thread *thread, struct exit *exit)
{
	thread->resume = address_of(at_place(exit->back));
	switch (exit->kind) {
	case EXIT_DIRECT:
	case EXIT_INDIRECT:
		flow_take_branch(thread, exit, thread->target);
		break;
	case EXIT_SWITCH:
		trail_put_switch(thread);
		break;
	case EXIT_RESTART:
		flow_abort_sequence(thread);
		flow_begin_range(thread, exit->target);
		break;
	case EXIT_GATE:
	case EXIT_CHANGED:
		renew(thread, exit);
		break;
	case EXIT_CPUID:
		answer_cpuid(thread);
		break;
	case EXIT_CLIENT_REQUEST:
		answer_client_request(thread);
		break;
	case EXIT_HOOK:
		show_hook(thread, exit);
		break;
	case EXIT_REFUSE:
		cache_abandon(thread, exit->reason);
		thread->resume = exit->target;
		break;
	default:
		break;
	}
}

static void begin(struct thread *thread)
{
	/* The kernel clears this when the thread waits, as it may for the lock. */
	uint64_t descriptor = *thread->sequence_field;

	/* A lodger that a signal killed would leave its parent waiting for the lock. */
	if (thread->is_lodger)
		signals_hold_all(thread);
	process_lock(thread);
	if (!this_process()->has_begun)
		threads_begin_process(thread);
	if (!this_process()->is_leaving && !control_is_served(control_page()))
		cache_abandon(thread, LOSS_NONE);
	/*
	 * The translator did not see this sequence coming, so the kernel does not guard its copy.
	 */
	if (descriptor && !is_in_annex(descriptor))
		cache_abandon(thread, LOSS_RESTARTABLE_SEQUENCE);
}

/* A thread departs only once it has had all its signals. */
static void end(struct thread *thread)
{
	if (this_process()->is_leaving && !is_in_annex(thread->resume)) {
		signals_hold_all(thread);
		if (!thread->put_off)
			depart(thread);
	}
	thread->resumed_r11 = flow_resumed_r11(thread);
	process_unlock();
}

static void follow_system_call(struct thread *thread, const struct exit *exit)
{
	struct signal_frame *frame = frame_to_return_from(thread);
	enum syscall_outcome outcome = syscall_handle(thread, exit);

	if (outcome == SYSCALL_GOES_ON)
		return;
	process_unlock();
	if (outcome == SYSCALL_ENDS_THREAD)
		end_thread(thread->is_vfork_child ? &(uint32_t){ 0 } : &thread->is_in_use,
			   thread->registers[RDI]);
	thread->held = 0;
	return_from_signal(frame);
}

/* Every busy thread does this very often, so it must not need the lock. */
static bool goes_on_after_flush(struct thread *thread, const struct exit *exit)
{
	trail_flush(thread);
	if (thread->exit == SIGNAL_EXIT || !control_is_served(control_page()) ||
	    routes_are_waiting(thread))
		return false;
	thread->resume = exit->kind == EXIT_INDIRECT ? targets_find(thread->target)
			 : exit->kind == EXIT_FULL   ? address_of(at_place(exit->back))
						     : 0;
	thread->resumed_r11 = address_of(thread->trail);
	return thread->resume;
}

void dispatch(struct thread *thread)
{
	struct exit *exit = exit_at(thread->exit);

	thread->flags = with_arithmetic_flags(thread->flags, thread->arithmetic_flags);
	if (trail_is_full(thread) && goes_on_after_flush(thread, exit))
		return;
	begin(thread);
	if (routes_are_waiting(thread) && !this_process()->is_leaving)
		routes_fetch(thread);
	if (thread->exit == SIGNAL_EXIT)
		signal_deliver(thread, pointer_to(thread->registers[RSP]));
	else if (exit->kind == EXIT_SYSCALL)
		follow_system_call(thread, exit);
	else
		follow_exit(thread, exit);
	end(thread);
}

void dispatch_put_off(struct thread *thread)
{
	struct signal_frame *frame = put_off_take(thread);

	signal_arrives(thread, frame);
	if (trail_is_full(thread))
		trail_flush(thread);
	begin(thread);
	signal_deliver(thread, frame);
	end(thread);
	put_off_resume(frame);
}

void thread_begins(struct thread *thread)
{
	syscalls_fill_filter(thread->syscall_filter);
	*thread->sequence_field = 0;
	begin(thread);
	thread_start(thread);
	end(thread);
}
