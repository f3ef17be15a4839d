/* SPDX-License-Identifier: MIT */
/* The registers of one frame of an x86 thread, and the copy of its stack. */
#ifndef SYMBOLS_UNWIND_FRAME_STATE_H
#define SYMBOLS_UNWIND_FRAME_STATE_H

#include <pebt/recording.h>

#include "base/cursor.h"
#include "symbols/isa/x86_frames.h"

struct frame_state {
	uint64_t registers[DWARF_REGISTER_COUNT]; /* by x86-64's numbers, in 32-bit code too */
	uint32_t known;                           /* a bit for each */
	uint64_t word_size;
	struct pebt_bytes stack;
	uint64_t stack_start; /* the address of the copy's first byte */
	uint64_t missed;      /* the last address that was wanted, and is not in the copy */
};

/* How an attempt to move a state to its caller's frame ends. Failure changes no register. */
enum step_result {
	STEP_TAKEN,
	STEP_OUTERMOST,
	STEP_FAILED
};

static inline bool frame_state_register(const struct frame_state *state, uint64_t number,
					uint64_t *value)
{
	if (number >= DWARF_REGISTER_COUNT || !(state->known >> number & 1))
		return false;
	*value = state->registers[number];
	return true;
}

static inline void frame_state_set(struct frame_state *state, unsigned number, uint64_t value)
{
	state->registers[number] = value;
	state->known |= 1U << number;
}

static inline void frame_state_forget(struct frame_state *state, unsigned number)
{
	state->known &= ~(1U << number);
}

/* False if the word is not in the copy. */
static inline bool frame_state_load(struct frame_state *state, uint64_t address, uint64_t *value)
{
	struct cursor stack = cursor_over(state->stack.data, state->stack.size);

	cursor_bytes(&stack, address - state->stack_start, "newer frames");
	*value = state->word_size == sizeof(uint64_t) ? cursor_u64(&stack, "word")
						      : cursor_u32(&stack, "word");
	if (!cursor_ok(&stack))
		state->missed = address;
	return cursor_ok(&stack);
}

#endif
