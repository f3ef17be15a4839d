/* SPDX-License-Identifier: MIT */
/* The process that does the stepping. It outlives a killed recorder, to let go of the program. */
#ifndef CAPTURE_STEP_TRACER_PROCESS_H
#define CAPTURE_STEP_TRACER_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct tracer_orders {
	pid_t pid;
	bool is_running; /* else it is pebt's own child, and has yet to call exec */
	bool is_exact;
	uint64_t period;
	unsigned depth;
};

/* It sends messages to the socket, and detaches when the other end is shut or closed. */
_Noreturn void tracer_process_run(const struct tracer_orders *orders, int socket);

#endif
