/* SPDX-License-Identifier: MIT */
/* Where a sleeping thread is. It is neither stopped nor woken, and the kernel is not sampled. */
#ifndef CAPTURE_SYSTEM_SLEEPER_H
#define CAPTURE_SYSTEM_SLEEPER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

struct sleeper {
	uint64_t stack_pointer, ip;
	struct buffer stack; /* from the pointer up */
};

enum sleeper_outcome {
	SLEEPER_READ,
	SLEEPER_AWAKE,  /* or gone */
	SLEEPER_DENIED, /* it takes the right to ptrace the thread */
};

/* Copies up to `stack_size` bytes. Free the stack, whatever the outcome. */
enum sleeper_outcome sleeper_read(struct sleeper *sleeper, pid_t tid, size_t stack_size);

#endif
