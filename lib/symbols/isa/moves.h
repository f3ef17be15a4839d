/* SPDX-License-Identifier: MIT */
/* Where an instruction finds its data, and what it does to the pointers in registers. */
#ifndef SYMBOLS_ISA_MOVES_H
#define SYMBOLS_ISA_MOVES_H

#include "symbols/isa/isa.h"

/* Registers have DWARF's numbers. */
enum {
	NO_REGISTER = UINT8_MAX
};

struct memory_operand {
	uint8_t base; /* NO_REGISTER if the displacement is an address */
	bool has_index;
	uint64_t displacement;
};

/* What `to` becomes. */
enum move_kind {
	MOVE_UNKNOWN,
	MOVE_COPY,    /* `from` */
	MOVE_SUM,     /* itself plus `from` */
	MOVE_ADDRESS, /* the operand's address */
	MOVE_LOAD,    /* the word at that address */
};

struct move {
	struct span span;
	enum move_kind kind;
	uint8_t to, from; /* with an operand, `from` is its index, unless that is scaled */
	uint16_t changes; /* a bit for each register that it may write */
	bool has_operand; /* exactly one, and not in a thread's own segment */

	bool is_joined; /* it may be reached other than from the instruction before it */
	struct memory_operand operand;
};

typedef ARRAY(struct move) move_list;

/*
 * Decodes a function, as far as it can. The list is empty for an instruction set whose moves are
 * not followed. False when memory runs out.
 */
bool isa_list_moves(uint32_t machine, struct pebt_bytes code, uint64_t address, move_list *moves);

#endif
