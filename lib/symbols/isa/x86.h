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

/* What is left of some code after its first bytes, of which there must be that many. */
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
	uint8_t head_length; /* the bytes after these are only numbers; 0 if that is not so */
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

/* For a direct branch that has the same head as the code: sets all that depends on its distance. */
void x86_find_target(uint32_t machine, struct pebt_bytes code, uint64_t address,
		     struct instruction *instruction);

/* How many bytes of no-ops the code starts with, as long as they could be there for alignment. */
size_t x86_padding(uint32_t machine, struct pebt_bytes code);

/* How far the program can get from the start of the code without a jump or a return. */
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
