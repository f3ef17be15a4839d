/* SPDX-License-Identifier: MIT */
/*
 * Has a stopped thread make system calls. Whenever the supervisor is killed, the thread goes on as
 * if it had made none.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_REMOTE_CALLS_H
#define CAPTURE_STEP_SUPERVISOR_REMOTE_CALLS_H

#include <sys/syscall.h>

#include "capture/step/supervisor/tracee.h"

enum {
	REMOTE_CODE_WORDS = 32
};

struct remote_calls {
	struct tracee caller;
	uint64_t code; /* where it is in the process */
	uint64_t replaced[REMOTE_CODE_WORDS];
};

/*
 * The code goes into the last bytes of the vdso. Those hold its section headers or nothing, so none
 * of the program's code is overwritten.
 */
bool remote_calls_begin(struct remote_calls *calls, const struct tracee *caller, uint64_t vdso_end);

/* Gives the result, or a negated errno. */
int64_t remote_calls_make(const struct remote_calls *calls, uint64_t number,
			  const uint64_t arguments[6]);

#define remote_call(calls, name, ...)                                                              \
	remote_calls_make(calls, SYS_##name, (const uint64_t[6]){ __VA_ARGS__ })

/* Leaves the thread and the vdso as they were. */
void remote_calls_end(const struct remote_calls *calls);

#endif
