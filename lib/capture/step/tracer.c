/* SPDX-License-Identifier: MIT */
#include "capture/step/tracer.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/numbers.h"
#include "capture/step/exact.h"
#include "capture/system_files.h"

#define IGNORED_BY_DEFAULT (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))

enum {
	SYSCALL_STOP = SIGTRAP | 0x80,
	/* A followed thread that runs this long without a stop has left its plan. */
	MAX_FOLLOW_CPU_NS = 200 * NS_PER_MS,
	WATCH_INTERVAL_NS = 50 * NS_PER_MS,
};

static void poll_at(struct tracer *tracer, struct traced_thread *thread, uint64_t time)
{
	thread->ticker.next_poll = time;
	tracer->next_poll = min_u64(tracer->next_poll, time);
}

static bool is_exact(const struct tracer *tracer)
{
	return tracer->list.settings.is_exact;
}

/* The thread may be gone afterwards. */
static void resume(struct tracer *tracer, struct traced_thread *thread, int signal)
{
	if (tracer->is_detaching) {
		tracee_request(PTRACE_DETACH, thread->tid, 0, (uintptr_t)signal);
		threads_remove(&tracer->list, thread);
	} else if (is_exact(tracer) && thread->state != THREAD_STARTING) {
		exact_resume(&tracer->list, thread, signal);
	} else {
		tracee_request(PTRACE_CONT, thread->tid, 0, (uintptr_t)signal);
	}
}

static void set_free(struct tracer *tracer, struct traced_thread *thread)
{
	uint64_t cpu_time = thread->ticker.last_seen;

	if (thread->state == THREAD_FOLLOWED) {
		tracee_cpu_time(thread->tid, &cpu_time);
		ticker_resume(&thread->ticker, cpu_time, clock_now(CLOCK_MONOTONIC));
	}
	thread->state = THREAD_FREE;
	poll_at(tracer, thread, thread->ticker.next_poll);
}

/* Ends whatever is being done to a stopped thread. */
static void leave_alone(struct tracer *tracer, struct traced_thread *thread)
{
	if (thread->state == THREAD_FOLLOWED) {
		if (is_exact(tracer))
			exact_catch_up(&tracer->list, thread);
		else
			threads_report_sample(&tracer->list, thread, thread->follower.count);
		follower_end(&thread->follower);
	} else if (thread->state == THREAD_TRANSFERRING) {
		transfer_end(thread->tid, &thread->transfer);
	}
	if (thread->state != THREAD_STARTING)
		set_free(tracer, thread);
}

static enum repair repair(struct traced_thread *thread, const registers *regs)
{
	enum repair repair = syscall_repair(thread->tid, regs, &thread->transfer);

	if (repair == REPAIR_TRANSFERRING)
		thread->state = THREAD_TRANSFERRING;
	return repair;
}

/* Resumes a thread from a stop that the program should not notice. */
static void resume_unnoticed(struct tracer *tracer, struct traced_thread *thread)
{
	registers regs;

	if (!tracee_get_registers(thread->tid, &regs) ||
	    repair(thread, &regs) != REPAIR_TRANSFERRING)
		resume(tracer, thread, 0);
}

static void take_sample(struct tracer *tracer, struct traced_thread *thread)
{
	struct tracee_status status;
	enum repair repaired;
	uint64_t cpu_time;
	registers regs;

	thread->state = THREAD_FREE;
	if (!tracee_get_registers(thread->tid, &regs) || !tracee_status(thread->tid, &status) ||
	    !tracee_cpu_time(thread->tid, &cpu_time)) {
		resume_unnoticed(tracer, thread);
		return;
	}
	thread->time = clock_now(CLOCK_MONOTONIC);
	thread->ip = regs.rip;
	thread->period = ticker_take(&thread->ticker, &tracer->rate, cpu_time);
	ticker_resume(&thread->ticker, cpu_time, thread->time);
	poll_at(tracer, thread, thread->ticker.next_poll);
	threads_prepare_sample(&tracer->list, thread, status.name);
	repaired = repair(thread, &regs);
	if (repaired != REPAIR_NOT_NEEDED) {
		threads_report_sample(&tracer->list, thread, 0);
		if (repaired == REPAIR_RESTARTING)
			resume(tracer, thread, 0);
		return;
	}
	thread->state = THREAD_FOLLOWED;
	if (follower_begin(&thread->follower, thread->tid, &regs, &status, tracer->list.settings))
		return;
	leave_alone(tracer, thread);
	resume(tracer, thread, 0);
}

static bool is_own_trap(const struct traced_thread *thread, const siginfo_t *info)
{
	return thread->state == THREAD_FOLLOWED && info->si_signo == SIGTRAP &&
	       (info->si_code == TRAP_HWBKPT ||
		(thread->follower.is_stepping && info->si_code == TRAP_TRACE));
}

/* The kernel reports an interrupt before a trap that was raised first. */
static bool own_trap_is_pending(const struct traced_thread *thread)
{
	struct {
		uint64_t offset;
		uint32_t flags, count;
	} query = { .count = 1 };

	for (;; query.offset++) {
		siginfo_t info = { 0 };

		if (!tracee_request(PTRACE_PEEKSIGINFO, thread->tid, (uintptr_t)&query,
				    (uintptr_t)&info) ||
		    !info.si_signo)
			return false;
		if (is_own_trap(thread, &info))
			return true;
	}
}

static void on_interrupt(struct tracer *tracer, struct traced_thread *thread)
{
	if (thread->state == THREAD_INTERRUPTED && !tracer->is_detaching) {
		take_sample(tracer, thread);
	} else if (thread->state == THREAD_FOLLOWED && own_trap_is_pending(thread)) {
		tracee_request(PTRACE_CONT, thread->tid, 0, 0);
	} else {
		leave_alone(tracer, thread);
		resume_unnoticed(tracer, thread);
	}
}

/* Job control: the thread stays stopped until SIGCONT, and then reports an interrupt. */
static void on_group_stop(struct tracer *tracer, struct traced_thread *thread)
{
	if (thread->state == THREAD_FOLLOWED && own_trap_is_pending(thread)) {
		tracee_request(tracer->is_detaching ? PTRACE_CONT : PTRACE_LISTEN, thread->tid, 0,
			       0);
		return;
	}
	leave_alone(tracer, thread);
	if (tracer->is_detaching)
		resume(tracer, thread, 0);
	else
		tracee_request(PTRACE_LISTEN, thread->tid, 0, 0);
}

static bool is_ignored(pid_t tid, int signal)
{
	struct tracee_status status;

	return tracee_status(tid, &status) &&
	       (status.ignored | (IGNORED_BY_DEFAULT & ~status.caught)) & SIGNAL_BIT(signal);
}

static void on_signal(struct tracer *tracer, struct traced_thread *thread, int signal)
{
	siginfo_t info = { 0 };
	bool own_trap = signal == SIGTRAP &&
			tracee_request(PTRACE_GETSIGINFO, thread->tid, 0, (uintptr_t)&info) &&
			is_own_trap(thread, &info);

	if (own_trap && !tracer->is_detaching && follower_on_trap(&thread->follower))
		return;
	leave_alone(tracer, thread);
	if (!own_trap && is_ignored(thread->tid, signal))
		resume_unnoticed(tracer, thread);
	else
		resume(tracer, thread, own_trap ? 0 : signal);
}

static void on_syscall_stop(struct tracer *tracer, struct traced_thread *thread)
{
	bool is_transferring = thread->state == THREAD_TRANSFERRING;

	if (is_transferring && transfer_on_stop(thread->tid, &thread->transfer))
		return;
	leave_alone(tracer, thread);
	if (!is_transferring)
		exact_on_syscall_stop(&tracer->list, thread);
	resume(tracer, thread, 0);
}

/* `parent` is NULL if it was killed before it could tell of its child. */
static void announce(struct tracer *tracer, struct traced_thread *thread,
		     const struct traced_thread *parent)
{
	bool is_held = thread->state == THREAD_UNANNOUNCED;
	struct tracee_status status;

	if (tracee_status(thread->tid, &status))
		thread->pid = status.pid;
	thread->parent_pid = parent ? parent->pid : status.parent;
	thread->parent_tid = parent ? parent->tid : status.parent;
	threads_report(&tracer->list, thread, PEBT_FORK, NULL);
	ticker_start(&thread->ticker, &tracer->rate, clock_now(CLOCK_MONOTONIC));
	set_free(tracer, thread);
	if (is_held)
		on_interrupt(tracer, thread);
}

static void on_new_thread(struct tracer *tracer, struct traced_thread *parent)
{
	unsigned long tid = 0;

	if (tracee_request(PTRACE_GETEVENTMSG, parent->tid, 0, (uintptr_t)&tid)) {
		struct traced_thread *thread = threads_find(&tracer->list, (pid_t)tid);
		bool is_new = !thread || thread->state == THREAD_UNANNOUNCED;

		if (!thread)
			thread = threads_add(&tracer->list, (pid_t)tid);
		if (thread && is_new)
			announce(tracer, thread, parent);
	}
	leave_alone(tracer, parent);
	resume(tracer, parent, 0);
}

/* For a thread that has exited, or whose program is gone. */
static void report_last_branches(struct tracer *tracer, struct traced_thread *thread)
{
	if (thread->state == THREAD_FOLLOWED)
		threads_report_sample(&tracer->list, thread, thread->follower.count);
	else if (is_exact(tracer))
		exact_on_end(&tracer->list, thread);
}

static void on_exit_of(struct tracer *tracer, struct traced_thread *thread)
{
	report_last_branches(tracer, thread);
	if (thread->state != THREAD_STARTING && thread->state != THREAD_UNANNOUNCED)
		threads_report(&tracer->list, thread, PEBT_EXIT, NULL);
	threads_remove(&tracer->list, thread);
}

/* Whichever thread calls exec takes the leader's id, and the leader vanishes. */
static void on_exec(struct tracer *tracer, struct traced_thread *leader)
{
	struct traced_thread *caller;
	struct tracee_status status;
	unsigned long former_tid = 0;

	report_last_branches(tracer, leader);
	leader->exact = (struct exact_state){ .is_in_syscall = true };
	if (leader->state == THREAD_STARTING)
		ticker_start(&leader->ticker, &tracer->rate, clock_now(CLOCK_MONOTONIC));
	tracee_request(PTRACE_GETEVENTMSG, leader->tid, 0, (uintptr_t)&former_tid);
	caller = threads_find(&tracer->list, (pid_t)former_tid);
	if (caller && caller != leader) {
		leader->ticker = caller->ticker;
		on_exit_of(tracer, caller);
	}
	tracee_status(leader->tid, &status);
	threads_report(&tracer->list, leader, PEBT_EXEC, status.name);
	leader->state = THREAD_FREE;
	set_free(tracer, leader);
	resume(tracer, leader, 0);
}

static void hold_new_thread(struct tracer *tracer, pid_t tid)
{
	struct traced_thread *thread =
		tracer->is_detaching ? NULL : threads_add(&tracer->list, tid);

	if (!thread) {
		tracee_request(PTRACE_DETACH, tid, 0, 0);
		return;
	}
	thread->state = THREAD_UNANNOUNCED;
	poll_at(tracer, thread, clock_now(CLOCK_MONOTONIC) + WATCH_INTERVAL_NS);
}

bool tracer_adopt(struct tracer *tracer, pid_t tid, pid_t pid)
{
	struct traced_thread *thread = threads_add(&tracer->list, tid);
	uint64_t now = clock_now(CLOCK_MONOTONIC), cpu_time = 0;

	if (!thread)
		return false;
	thread->pid = pid;
	tracee_cpu_time(tid, &cpu_time);
	ticker_start(&thread->ticker, &tracer->rate, now);
	ticker_resume(&thread->ticker, cpu_time, now);
	set_free(tracer, thread);
	return true;
}

void tracer_on_wait(struct tracer *tracer, pid_t tid, int status)
{
	struct traced_thread *thread = threads_find(&tracer->list, tid);
	int signal = WSTOPSIG(status), event = status >> 16;

	if (!WIFSTOPPED(status)) {
		if (thread)
			on_exit_of(tracer, thread);
	} else if (!thread) {
		hold_new_thread(tracer, tid);
	} else if (event == PTRACE_EVENT_STOP) {
		(signal == SIGTRAP ? on_interrupt : on_group_stop)(tracer, thread);
	} else if (event) {
		(event == PTRACE_EVENT_EXEC ? on_exec : on_new_thread)(tracer, thread);
	} else if (signal == SYSCALL_STOP) {
		on_syscall_stop(tracer, thread);
	} else {
		on_signal(tracer, thread, signal);
	}
}

static bool interrupt_if_running(const struct traced_thread *thread)
{
	struct tracee_status status;

	return tracee_status(thread->tid, &status) && status.is_running &&
	       tracee_request(PTRACE_INTERRUPT, thread->tid, 0, 0);
}

static void poll_thread(struct tracer *tracer, struct traced_thread *thread, uint64_t now)
{
	uint64_t cpu_time;

	thread->ticker.next_poll = now + WATCH_INTERVAL_NS;
	if (thread->state == THREAD_UNANNOUNCED)
		announce(tracer, thread, NULL);
	if (is_exact(tracer) || !tracee_cpu_time(thread->tid, &cpu_time))
		return;
	if (thread->state == THREAD_FOLLOWED &&
	    cpu_time > thread->ticker.last_seen + MAX_FOLLOW_CPU_NS)
		interrupt_if_running(thread);
	if (thread->state == THREAD_FREE && !tracer->is_detaching &&
	    ticker_poll(&thread->ticker, &tracer->rate, cpu_time, now) &&
	    interrupt_if_running(thread))
		thread->state = THREAD_INTERRUPTED;
}

void tracer_poll(struct tracer *tracer, uint64_t now)
{
	if (now < tracer->next_poll)
		return;
	tracer->next_poll = UINT64_MAX;
	for (size_t i = 0; i < tracer->list.threads.count; i++) {
		struct traced_thread *thread = tracer->list.threads.items[i];

		if (thread->ticker.next_poll <= now)
			poll_thread(tracer, thread, now);
		poll_at(tracer, thread, thread->ticker.next_poll);
	}
}

void tracer_start_detaching(struct tracer *tracer)
{
	tracer->is_detaching = true;
	for (size_t i = tracer->list.threads.count; i-- > 0;) {
		struct traced_thread *thread = tracer->list.threads.items[i];

		if (thread->state == THREAD_UNANNOUNCED)
			resume(tracer, thread, 0);
		else if (thread->state == THREAD_FOLLOWED &&
			 !tracee_request(PTRACE_INTERRUPT, thread->tid, 0, 0))
			threads_remove(&tracer->list, thread);
	}
}

static bool is_safe_to_leave(enum thread_state state)
{
	return state == THREAD_FREE || state == THREAD_UNANNOUNCED || state == THREAD_STARTING;
}

bool tracer_may_exit(const struct tracer *tracer)
{
	for (size_t i = 0; tracer->is_detaching && i < tracer->list.threads.count; i++)
		if (!is_safe_to_leave(tracer->list.threads.items[i]->state))
			return false;
	return tracer->is_detaching;
}
