/* SPDX-License-Identifier: MIT */
/*
 * A thread that the calling thread traces with ptrace, only for as long as it takes to inject a
 * runtime.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_TRACEE_H
#define CAPTURE_STEP_SUPERVISOR_TRACEE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/user.h>

struct tracee {
	pid_t tid;
	struct user_regs_struct registers; /* those with which it will resume */
	uint64_t signal_mask;
};

enum tracee_stop {
	STOP_ENDED,
	STOP_INTERRUPTED,
	STOP_JOB_CONTROL,
	STOP_SYSCALL,
	STOP_EXEC,
};

/* ptrace(), with numbers where it takes pointers. */
bool tracee_request(int request, pid_t tid, uint64_t address, uint64_t data);

bool tracee_seize(pid_t tid);

/*
 * Resumes the thread with this ptrace request, and waits for its next stop. Signals are passed on
 * meanwhile. An exec changes `*tid` to the id of its process.
 */
enum tracee_stop tracee_run(int request, pid_t *tid);

/*
 * As tracee_run(), but only waits. For a thread that may have stopped unseen, which a request would
 * set going.
 */
enum tracee_stop tracee_await(int request, pid_t *tid);

/* Reads its registers and its signal mask. */
bool tracee_read(struct tracee *tracee);

/* Has it run the SYSCALL instruction at `code`. Gives the result, or a negated errno. */
int64_t tracee_system_call(const struct tracee *tracee, uint64_t code, uint64_t number,
			   const uint64_t arguments[6]);

/* Lets it go, with the registers and the mask that the struct has. */
void tracee_release(const struct tracee *tracee);

#endif
