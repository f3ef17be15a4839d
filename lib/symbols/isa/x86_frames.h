/* SPDX-License-Identifier: MIT */
/* Reads from x86-64 code how its function returns, for code that has no unwind table. */
#ifndef SYMBOLS_ISA_X86_FRAMES_H
#define SYMBOLS_ISA_X86_FRAMES_H

#include "symbols/isa/isa.h"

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

struct code_source {
	/* At least one instruction's worth of bytes, if there is code at the address. */
	struct pebt_bytes (*read)(const void *context, uint64_t address);
	const void *context;
};

/*
 * Follows the code from an address to a return. False if it finds none within its limits, or loses
 * track of the stack pointer. A call that never returns can mislead it, so check the return address
 * that the recipe gives.
 */
bool x86_find_return(struct code_source code, uint64_t address, bool is_return_address,
		     struct frame_recipe *recipe);

/* The type of a call that ends at the address, or BRANCH_UNKNOWN. */
enum branch_type x86_call_before(uint32_t machine, struct code_source code, uint64_t address);

#endif
