/* SPDX-License-Identifier: MIT */
#include "capture/step/exact.h"

#include "capture/system_files.h"

/* The kernel's end of such a branch is not known, and is given as 0. */
static void report_transfer(struct thread_list *list, struct traced_thread *thread, uint64_t to)
{
	struct exact_state *state = &thread->exact;
	uint64_t from = state->expected == state->syscall_end ? state->syscall : 0;
	uint64_t type = from ? BRANCH_SYSCALL : BRANCH_FROM_KERNEL;

	thread->follower.branches[0] =
		(struct pebt_branch){ from, to, type << PEBT_BRANCH_TYPE_SHIFT };
	if (from || to)
		threads_report_sample(list, thread, 1);
	state->syscall = state->syscall_end = 0;
	state->expected = to;
}

static void lose_track(struct thread_list *list, struct traced_thread *thread)
{
	thread->exact = (struct exact_state){ .is_in_syscall = thread->exact.is_in_syscall };
	list->lost++;
	threads_report_losses(list);
}

/* A system call is let run, and so is a trap. Anything else that cannot be followed is a gap. */
static void let_run(struct thread_list *list, struct traced_thread *thread, const registers *regs)
{
	struct instruction instruction;

	if (code_cache_decode(&thread->follower.code, regs->rip, &instruction) &&
	    instruction.flow == FLOW_SYSTEM) {
		thread->exact.syscall = regs->rip;
		thread->exact.expected = thread->exact.syscall_end = regs->rip + instruction.length;
	} else {
		lose_track(list, thread);
	}
	tracee_request(PTRACE_SYSCALL, thread->tid, 0, 0);
}

static void follow(struct thread_list *list, struct traced_thread *thread, const registers *regs)
{
	struct tracee_status status;

	tracee_status(thread->tid, &status);
	thread->time = clock_now(CLOCK_MONOTONIC);
	threads_prepare_sample(list, thread, status.name);
	if (regs->rip != thread->exact.expected)
		report_transfer(list, thread, regs->rip);
	if (follower_begin(&thread->follower, thread->tid, regs, &status, list->settings)) {
		thread->state = THREAD_FOLLOWED;
		return;
	}
	follower_end(&thread->follower);
	let_run(list, thread, regs);
}

void exact_resume(struct thread_list *list, struct traced_thread *thread, int signal)
{
	registers regs;

	if (signal) {
		/* This stops it again before it runs any of a handler, or anything else. */
		tracee_request(PTRACE_INTERRUPT, thread->tid, 0, 0);
		tracee_request(PTRACE_SYSCALL, thread->tid, 0, (uintptr_t)signal);
	} else if (thread->exact.is_in_syscall || !tracee_get_registers(thread->tid, &regs) ||
		   syscall_will_restart(&regs)) {
		tracee_request(PTRACE_SYSCALL, thread->tid, 0, 0);
	} else {
		follow(list, thread, &regs);
	}
}

void exact_catch_up(struct thread_list *list, struct traced_thread *thread)
{
	registers regs;
	bool is_on_plan = tracee_get_registers(thread->tid, &regs) &&
			  follower_catch_up(&thread->follower, &regs);

	if (thread->follower.count) {
		threads_report_sample(list, thread, thread->follower.count);
		thread->exact.syscall = thread->exact.syscall_end = 0;
	}
	thread->exact.expected = regs.rip;
	if (!is_on_plan)
		lose_track(list, thread);
}

void exact_on_syscall_stop(struct thread_list *list, struct traced_thread *thread)
{
	struct exact_state *state = &thread->exact;

	state->is_in_syscall = !state->is_in_syscall;
	if (state->is_in_syscall && state->expected && state->expected != state->syscall_end)
		lose_track(list, thread);
}

void exact_on_end(struct thread_list *list, struct traced_thread *thread)
{
	report_transfer(list, thread, 0);
}
