/* SPDX-License-Identifier: MIT */
/* The few system calls that the runtime must see. All others are made straight from the cache. */
#ifndef CAPTURE_STEP_RUNTIME_SYSCALLS_H
#define CAPTURE_STEP_RUNTIME_SYSCALLS_H

#include "capture/step/runtime/cache.h"

enum syscall_outcome {
	SYSCALL_GOES_ON, /* at the thread's `resume` */
	SYSCALL_RETURNS_FROM_SIGNAL,
	SYSCALL_ENDS_THREAD,
};

void syscalls_fill_filter(uint8_t *filter);

/*
 * It needs the process's lock. Unless the outcome is SYSCALL_GOES_ON, the caller makes the system
 * call.
 */
enum syscall_outcome syscall_handle(struct thread *thread, const struct exit *exit);

#endif
