/* SPDX-License-Identifier: MIT */
/*
 * A frame of an x86 thread: its registers, the copy of its stack, and recipes for its caller's
 * registers.
 */
#ifndef SYMBOLS_UNWIND_FRAME_STATE_H
#define SYMBOLS_UNWIND_FRAME_STATE_H

#include <pebt/recording.h>

#include "base/cursor.h"
#include "symbols/elf/elf_file.h"

/* DWARF's numbers on x86-64. That of the IP is the column of the return address. */
enum {
	DWARF_BP = 6,
	DWARF_SP = 7,
	DWARF_IP = 16,
	DWARF_REGISTER_COUNT
};

enum term_kind {
	TERM_UNKNOWN,
	TERM_SUM,  /* the register `base` plus `offset` */
	TERM_LOAD, /* the word at that address */
};

struct term {
	uint8_t kind, base;
	int32_t offset;
};

static inline struct term term_plus(struct term term, int64_t addend)
{
	if (term.kind != TERM_SUM || __builtin_add_overflow(term.offset, addend, &term.offset))
		return (struct term){ .kind = TERM_UNKNOWN };
	return term;
}

static inline struct term term_load(struct term address)
{
	address.kind = address.kind == TERM_SUM ? TERM_LOAD : TERM_UNKNOWN;
	return address;
}

/* The caller's registers, in terms of those of a frame. */
struct frame_recipe {
	struct term registers[DWARF_REGISTER_COUNT];
};

/* It has no IP. */
struct frame_recipe recipe_of_no_change(void);

/*
 * Follows the code from an address to a return. False if it finds none within its limits, or loses
 * track of the stack pointer. A call that never returns can mislead it, so check the return address
 * that the recipe gives.
 */
bool x86_find_return(const struct elf_file *file, uint64_t address, bool is_return_address,
		     struct frame_recipe *recipe);

/* What a function's code says of its frame at some address. Zeroed, it says nothing. */
struct frame_extent {
	uint64_t entry;      /* the function's link address */
	uint64_t least_size; /* from the stack pointer up to the frame pointer */
	bool is_exact;
};

struct frame_extent x86_frame_extent(const struct elf_file *file, struct span function,
				     uint64_t address);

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
