/* SPDX-License-Identifier: MIT */
/* What the kernel puts on the stack for a signal's handler. */
#ifndef CAPTURE_STEP_RUNTIME_SIGNAL_FRAME_H
#define CAPTURE_STEP_RUNTIME_SIGNAL_FRAME_H

#include <signal.h>
#include <sys/ucontext.h>

#include "capture/step/runtime/system.h"

/* Linux's struct rt_sigframe. The floating-point registers lie above it. */
struct signal_frame {
	uint64_t return_address;
	uint64_t context_flags, link;
	stack_t stack;
	uint64_t registers[NGREG];
	uint64_t floating_point, reserved[8];
	uint64_t mask;
	siginfo_t info;
};

_Static_assert(offsetof(struct signal_frame, context_flags) == FRAME_CONTEXT &&
		       offsetof(struct signal_frame, registers[REG_RSP]) == FRAME_RSP &&
		       offsetof(struct signal_frame, registers[REG_RIP]) == FRAME_RIP,
	       "entry.S must agree");

static inline uint64_t *frame_register(struct signal_frame *frame, size_t number)
{
	static const uint8_t slots[REGISTER_COUNT] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX,
						       REG_RSP, REG_RBP, REG_RSI, REG_RDI,
						       REG_R8,  REG_R9,  REG_R10, REG_R11,
						       REG_R12, REG_R13, REG_R14, REG_R15 };

	return &frame->registers[slots[number]];
}

/* Gives the frame those of the thread's registers that have a bit in `which`. */
static inline void frame_take_registers(struct signal_frame *frame, const struct thread *thread,
					uint32_t which)
{
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		if (which >> i & 1)
			*frame_register(frame, i) = thread->registers[i];
}

IN_IMAGE _Noreturn void return_from_signal(struct signal_frame *frame);

#endif
