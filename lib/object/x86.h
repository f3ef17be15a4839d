/* SPDX-License-Identifier: MIT */
/* Decodes x86 instructions, through Zydis. A build without it decodes nothing. */
#ifndef OBJECT_X86_H
#define OBJECT_X86_H

#include <pebt/recording.h>
#include <stdbool.h>

#include "model/events.h"

enum {
	X86_MAX_LENGTH = 15
};

enum flow {
	FLOW_NEXT,   /* always goes on to the next instruction */
	FLOW_BRANCH, /* see `type` */
	FLOW_SYSTEM, /* enters the kernel, traps, or leaves the code segment */
};

struct instruction {
	uint8_t length;
	enum flow flow;
	enum branch_type type;
	bool is_direct;
	uint64_t target; /* if it is direct */
	int condition;   /* the low four bits of a Jcc's opcode, or -1 */
	bool is_syscall;
	bool moves_flags; /* PUSHF or POPF, through which a program could see that it is stepped */
};

bool x86_is_available(void);

/* Whether an ELF machine's code can be decoded. */
bool x86_decodes(uint32_t machine);

/* False if the bytes start with no whole, valid instruction. */
bool x86_decode(uint32_t machine, struct pebt_bytes code, uint64_t address,
		struct instruction *instruction);

#endif
