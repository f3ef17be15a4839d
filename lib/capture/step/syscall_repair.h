/* SPDX-License-Identifier: MIT */
/*
 * Hides from a program that ptrace woke one of its system calls.
 *
 * A tick can catch a thread just as it enters the kernel, and under ptrace even an ignored signal
 * wakes it. Most calls then restart by themselves. Of the rest, those that fail with EINTR are
 * restarted here, and transfers that stop part of the way are carried on.
 */
#ifndef CAPTURE_STEP_SYSCALL_REPAIR_H
#define CAPTURE_STEP_SYSCALL_REPAIR_H

#include "capture/step/tracee.h"

struct transfer {
	registers cut_short; /* as the call left them; `rax` counts the bytes so far */
	uint64_t part_size;
	bool has_entered;
};

enum repair {
	REPAIR_NOT_NEEDED,
	REPAIR_RESTARTING,   /* once it is resumed, the thread makes the call again */
	REPAIR_TRANSFERRING, /* it was resumed, and will stop at system calls */
};

/* Whether the thread was stopped in a call that the kernel will make again. */
bool syscall_will_restart(const registers *regs);

/* For a stop that the program should not notice. */
enum repair syscall_repair(pid_t tid, const registers *regs, struct transfer *transfer);

/* At a system-call stop. True if it resumed the thread; else transfer_end() must come next. */
bool transfer_on_stop(pid_t tid, struct transfer *transfer);

/* At any stop: makes the program's own call return what has been moved in all. */
void transfer_end(pid_t tid, const struct transfer *transfer);

#endif
