/* SPDX-License-Identifier: MIT */
/*
 * One thread under ptrace, on x86-64. A thread can be killed at any moment, so any call may fail.
 */
#ifndef CAPTURE_STEP_TRACEE_H
#define CAPTURE_STEP_TRACEE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/user.h>

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

enum {
	TRACEE_NAME_SIZE = 64
};

typedef struct user_regs_struct registers;

struct tracee_status {
	pid_t pid, parent, tracer;
	bool is_running, has_ended;
	uint64_t pending, blocked, ignored, caught; /* signals */
	char name[TRACEE_NAME_SIZE];
};

bool tracee_request(int request, pid_t tid, uintptr_t address, uintptr_t data);

/* These need no stop. */
bool tracee_status(pid_t tid, struct tracee_status *status);
bool tracee_cpu_time(pid_t tid, uint64_t *ns);

bool tracee_get_registers(pid_t tid, registers *regs);
bool tracee_set_registers(pid_t tid, const registers *regs);

/* All or nothing. */
bool tracee_read(pid_t tid, uint64_t address, void *data, size_t size);

static inline bool runs_64_bit_code(const registers *regs)
{
	enum {
		USER_CODE_SEGMENT = 0x33
	};

	return regs->cs == USER_CODE_SEGMENT;
}

#endif
