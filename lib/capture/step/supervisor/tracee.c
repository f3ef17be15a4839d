/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/tracee.h"

#include <errno.h>
#include <linux/rseq.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/system/running.h"

enum {
	/* The kernel's own results, for a call that it means to restart. */
	ERESTARTSYS = 512,
	ERESTARTNOHAND = 514,
	ERESTART_RESTARTBLOCK = 516,

	SYSCALL_STOP_SIGNAL = SIGTRAP | 0x80,
	GET_RSEQ_CONFIGURATION = 0x420f, /* older headers lack it */
};

bool tracee_request(int request, pid_t tid, uint64_t address, uint64_t data)
{
	return syscall(SYS_ptrace, request, tid, address, data) >= 0;
}

/*
 * The exit of a main thread is not reported while others live, but its
 * PTRACE_EVENT_EXIT stop is.
 */
bool tracee_seize(pid_t tid)
{
	return tracee_request(PTRACE_SEIZE, tid, 0,
			      PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD);
}

enum tracee_stop tracee_await(int request, pid_t *tid)
{
	int status;

	for (pid_t stopped; (stopped = waitpid(-1, &status, __WALL | __WNOTHREAD)) > 0;) {
		int event = status >> 16, signal = WSTOPSIG(status);

		if (event == PTRACE_EVENT_EXIT)
			tracee_request(PTRACE_DETACH, stopped, 0, 0);
		if (!WIFSTOPPED(status) || event == PTRACE_EVENT_EXIT) {
			if (stopped == *tid)
				break;
			continue;
		}
		*tid = stopped;
		if (event == PTRACE_EVENT_EXEC)
			return STOP_EXEC;
		if (event == PTRACE_EVENT_STOP)
			return signal == SIGTRAP ? STOP_INTERRUPTED : STOP_JOB_CONTROL;
		if (signal == SYSCALL_STOP_SIGNAL)
			return STOP_SYSCALL;
		/* Any stop uses up a request to interrupt. */
		if (request == PTRACE_INTERRUPT)
			tracee_request(PTRACE_INTERRUPT, stopped, 0, 0);
		tracee_request(request == PTRACE_SYSCALL ? PTRACE_SYSCALL : PTRACE_CONT, stopped, 0,
			       (uint64_t)signal);
	}
	return STOP_ENDED;
}

enum tracee_stop tracee_run(int request, pid_t *tid)
{
	tracee_request(request, *tid, 0, 0);
	return tracee_await(request, tid);
}

bool tracee_read(struct tracee *tracee)
{
	return tracee_request(PTRACE_GETREGS, tracee->tid, 0, (uintptr_t)&tracee->registers) &&
	       tracee_request(PTRACE_GETSIGMASK, tracee->tid, sizeof(tracee->signal_mask),
			      (uintptr_t)&tracee->signal_mask);
}

uint64_t tracee_sequence_field(const struct tracee *tracee)
{
	uint64_t configuration[3] = { 0 };

	tracee_request(GET_RSEQ_CONFIGURATION, tracee->tid, sizeof(configuration),
		       (uintptr_t)configuration);
	return configuration[0] ? configuration[0] + offsetof(struct rseq, rseq_cs) : 0;
}

static bool write_mask(const struct tracee *tracee)
{
	return tracee_request(PTRACE_SETSIGMASK, tracee->tid, sizeof(tracee->signal_mask),
			      (uintptr_t)&tracee->signal_mask);
}

/*
 * The supervisor may be killed between the two. So signals are blocked only while the thread is in
 * code that will unblock them.
 */
bool tracee_write(const struct tracee *tracee)
{
	bool blocks = tracee->signal_mask == UINT64_MAX;

	return (blocks || write_mask(tracee)) &&
	       tracee_request(PTRACE_SETREGS, tracee->tid, 0, (uintptr_t)&tracee->registers) &&
	       (!blocks || write_mask(tracee));
}

void tracee_release(const struct tracee *tracee)
{
	tracee_write(tracee);
	tracee_request(PTRACE_DETACH, tracee->tid, 0, 0);
}

static enum loss stop_thread(tracee_list *threads, pid_t tid)
{
	struct tracee tracee = { .tid = tid };

	array_each (known, threads)
		if (known->tid == tid)
			return LOSS_NONE;
	if (thread_is_kernels(tid))
		return LOSS_NONE;
	if (!array_reserve(threads, threads->count + 1))
		return LOSS_MEMORY;
	if (!tracee_seize(tid)) {
		int cause = errno;
		bool is_running = thread_is_running(tid);

		errno = cause;
		return is_running ? LOSS_UNREACHABLE : LOSS_NONE;
	}
	if (tracee_run(PTRACE_INTERRUPT, &tracee.tid) != STOP_ENDED && tracee_read(&tracee))
		threads->items[threads->count++] = tracee;
	return LOSS_NONE;
}

/* Repeats until no new thread appears, since threads that still run may start others. */
enum loss tracees_stop(tracee_list *threads, pid_t pid, pid_t spared)
{
	running_list running = { 0 };
	enum loss loss = LOSS_NONE;

	for (size_t stopped = SIZE_MAX; !loss && stopped != threads->count;) {
		stopped = threads->count;
		running.count = 0;
		loss = running_list_own_threads(pid, &running) ? LOSS_NONE : LOSS_MEMORY;
		for (size_t i = 0; !loss && i < running.count; i++)
			if (running.items[i].tid != spared)
				loss = stop_thread(threads, running.items[i].tid);
	}
	array_free(&running);
	return loss;
}

void tracees_release(const tracee_list *threads)
{
	array_each (tracee, threads)
		tracee_write(tracee);
	array_each (tracee, threads)
		tracee_request(PTRACE_DETACH, tracee->tid, 0, 0);
}

void tracee_restart_system_call(struct tracee *tracee)
{
	struct user_regs_struct *r = &tracee->registers;
	int64_t error = -(int64_t)r->rax;

	if ((int64_t)r->orig_rax >= 0 && (error == EINTR || error == ERESTART_RESTARTBLOCK ||
					  (error >= ERESTARTSYS && error <= ERESTARTNOHAND))) {
		r->rax = error == ERESTART_RESTARTBLOCK ? SYS_restart_syscall : r->orig_rax;
		r->rip -= SYSCALL_SIZE;
	}
	r->orig_rax = UINT64_MAX;
}

bool tracee_leave_runtime(struct tracee *tracee, int memory, uint64_t annex)
{
	struct user_regs_struct *r = &tracee->registers;
	uint64_t next;

	if ((int64_t)r->orig_rax < 0 || r->rip < annex + ENTRY_SYSCALL ||
	    r->rip >= annex + ENTRY_SIGNAL ||
	    pread(memory, &next, sizeof(next), (off_t)(r->gs_base + THREAD_SYSCALL_NEXT)) !=
		    sizeof(next))
		return false;
	r->rip = r->rcx = next;
	return true;
}
