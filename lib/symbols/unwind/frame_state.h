/* SPDX-License-Identifier: MIT */
/* The registers of one frame of an x86-64 thread, and the copy of its stack. */
#ifndef SYMBOLS_UNWIND_FRAME_STATE_H
#define SYMBOLS_UNWIND_FRAME_STATE_H

#include <pebt/recording.h>

#include "base/cursor.h"

/* DWARF's numbers. That of the IP is the column of the return address. */
enum {
	DWARF_BP = 6,
	DWARF_SP = 7,
	DWARF_IP = 16,
	DWARF_REGISTER_COUNT
};

struct frame_state {
	uint64_t registers[DWARF_REGISTER_COUNT];
	uint32_t known; /* a bit for each */
	struct pebt_bytes stack;
	uint64_t stack_start; /* the address of the copy's first byte */
};

/* How an attempt to move a state to its caller's frame ends. On failure the state is unchanged. */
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

/* False if the word is not in the copy. */
static inline bool frame_state_load(const struct frame_state *state, uint64_t address,
				    uint64_t *value)
{
	struct cursor stack = cursor_over(state->stack.data, state->stack.size);

	cursor_bytes(&stack, address - state->stack_start, "newer frames");
	*value = cursor_u64(&stack, "word");
	return cursor_ok(&stack);
}

#endif
