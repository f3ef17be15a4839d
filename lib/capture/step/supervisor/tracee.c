/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/tracee.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SYSCALL_STOP_SIGNAL = SIGTRAP | 0x80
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

static bool write_state(const struct tracee *tracee)
{
	return tracee_request(PTRACE_SETREGS, tracee->tid, 0, (uintptr_t)&tracee->registers) &&
	       tracee_request(PTRACE_SETSIGMASK, tracee->tid, sizeof(tracee->signal_mask),
			      (uintptr_t)&tracee->signal_mask);
}

int64_t tracee_system_call(const struct tracee *tracee, uint64_t code, uint64_t number,
			   const uint64_t arguments[6])
{
	struct tracee caller = { .tid = tracee->tid,
				 .registers = tracee->registers,
				 .signal_mask = UINT64_MAX };
	struct user_regs_struct *r = &caller.registers;

	r->rip = code;
	r->rax = number;
	r->orig_rax = UINT64_MAX;
	r->rdi = arguments[0];
	r->rsi = arguments[1];
	r->rdx = arguments[2];
	r->r10 = arguments[3];
	r->r8 = arguments[4];
	r->r9 = arguments[5];
	if (!write_state(&caller))
		return -ESRCH;
	/* It stops on its way into the kernel, and on its way out. */
	for (int stops = 0; stops < 2;) {
		enum tracee_stop stop = tracee_run(PTRACE_SYSCALL, &caller.tid);

		if (stop == STOP_ENDED)
			return -ESRCH;
		stops += stop == STOP_SYSCALL;
	}
	return tracee_read(&caller) ? (int64_t)r->rax : -ESRCH;
}

void tracee_release(const struct tracee *tracee)
{
	write_state(tracee);
	tracee_request(PTRACE_DETACH, tracee->tid, 0, 0);
}
