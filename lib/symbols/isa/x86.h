/* SPDX-License-Identifier: MIT */
/* Decodes x86 instructions, through Zydis. A build without it decodes nothing. */
#ifndef SYMBOLS_ISA_X86_H
#define SYMBOLS_ISA_X86_H

#include <pebt/recording.h>
#include <stdbool.h>

#include "model/events.h"
#include "model/span.h"

enum {
	X86_MAX_LENGTH = 15
};

/* The general registers have DWARF's numbers. */
enum {
	GENERAL_REGISTERS = 16,
	NO_REGISTER = UINT8_MAX,
};

/* The code after its first `size` bytes. It must have at least that many. */
static inline struct pebt_bytes code_after(struct pebt_bytes code, size_t size)
{
	return size ? (struct pebt_bytes){ .data = code.data + size, .size = code.size - size }
		    : code;
}

enum flow {
	FLOW_NEXT,   /* always goes on to the next instruction */
	FLOW_BRANCH, /* see `type` */
	FLOW_SYSTEM, /* enters the kernel, traps, or leaves the code segment */
};

struct instruction {
	uint8_t length;
	/* The bytes before any displacement or immediate; 0 if more than those follow. */
	uint8_t head_length;
	enum flow flow;
	enum branch_type type;
	bool is_direct;
	uint64_t target;       /* if it is direct */
	int condition;         /* the low four bits of a Jcc's opcode, or -1 */
	bool may_fall_through; /* with no entry in a branch stack */
	bool is_nop;
	bool is_syscall;
	bool moves_flags; /* PUSHF or POPF, through which a program could see that it is stepped */
};

bool x86_is_available(void);

/* Whether an ELF machine's code can be decoded. */
bool x86_decodes(uint32_t machine);

/* False if the bytes start with no whole, valid instruction. */
bool x86_decode(uint32_t machine, struct pebt_bytes code, uint64_t address,
		struct instruction *instruction);

/*
 * Updates a decoded direct branch for `code`, which differs from it only in the
 * branch's distance.
 */
void x86_find_target(uint32_t machine, struct pebt_bytes code, uint64_t address,
		     struct instruction *instruction);

/* How many bytes of no-ops the code starts with, as long as they could be there for alignment. */
size_t x86_padding(uint32_t machine, struct pebt_bytes code);

/* The length of the code up to its first unconditional jump or return. */
size_t x86_run_length(uint32_t machine, struct pebt_bytes code);

/*
 * A hash of the instructions that stays the same wherever they and their data are linked. Numbers
 * in `image` are taken for addresses. It is 0 if nothing can be decoded.
 */
uint64_t x86_fingerprint(uint32_t machine, struct pebt_bytes code, struct span image);

struct instruction_text {
	char text[128];
};

/* In Intel's syntax. It is empty if x86_decode() would fail. */
struct instruction_text x86_format(uint32_t machine, struct pebt_bytes code, uint64_t address);

#endif
