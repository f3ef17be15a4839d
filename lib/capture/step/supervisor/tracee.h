/* SPDX-License-Identifier: MIT */
/*
 * A thread that the calling thread traces with ptrace, only for as long as it takes to inject a
 * runtime.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_TRACEE_H
#define CAPTURE_STEP_SUPERVISOR_TRACEE_H

#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/user.h>

#include "base/array.h"
#include "capture/step/runtime/protocol.h"

struct tracee {
	pid_t tid;
	struct user_regs_struct registers; /* those with which it will resume */
	uint64_t signal_mask;
};

typedef ARRAY(struct tracee) tracee_list;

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

/* The address at which the kernel looks for its restartable sequence, or 0. */
uint64_t tracee_sequence_field(const struct tracee *tracee);

/* Gives it the registers and the mask that the struct has. */
bool tracee_write(const struct tracee *tracee);

/* Writes them, and lets it go. */
void tracee_release(const struct tracee *tracee);

/* Stops all the threads of a process but `spared`, and adds them to the list. It sets errno. */
enum loss tracees_stop(tracee_list *threads, pid_t pid, pid_t spared);

/* Writes the states of all before it lets any go. */
void tracees_release(const tracee_list *threads);

/*
 * Restarts an interrupted system call, as the kernel would. No signal came, so EINTR is undone too.
 */
void tracee_restart_system_call(struct tracee *tracee);

/*
 * If the thread is in a system call that the runtime at `annex` makes for it, this moves it to the
 * program's own SYSCALL. `memory` is its file in /proc.
 */
bool tracee_leave_runtime(struct tracee *tracee, int memory, uint64_t annex);

#endif
