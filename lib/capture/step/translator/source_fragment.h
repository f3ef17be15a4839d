/* SPDX-License-Identifier: MIT */
/*
 * The code that one fragment is made from. It runs from an address straight on, past conditional
 * branches, to the first branch that is always taken, a system call, or the end of its function.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_SOURCE_FRAGMENT_H
#define CAPTURE_STEP_TRANSLATOR_SOURCE_FRAGMENT_H

#include "base/hash.h"
#include "capture/step/runtime/protocol.h"
#include "capture/step/translator/code_reader.h"
#include "capture/step/translator/instruction_work.h"
#include "model/events.h"

enum {
	MAX_SOURCE_INSTRUCTIONS = 96,
	MAX_SOURCE_SIZE = 640,
	MAX_LEG_INSTRUCTIONS = 120, /* so that its ways and its price fit an edge */
};

enum operation {
	OPERATION_COPY,
	OPERATION_RELATIVE, /* it has an operand that is relative to RIP */
	OPERATION_ADDRESS,  /* it only puts an address into a 64-bit register */
	OPERATION_SEQUENCE, /* as OPERATION_ADDRESS, for a restartable sequence's descriptor */
	/* From here on, they leave the fragment's code. */
	OPERATION_BRANCH,
	OPERATION_SYSCALL,
	OPERATION_CPUID,
	OPERATION_CLIENT_REQUEST, /* the last instruction of one of Valgrind's */
};

struct source_instruction {
	enum operation operation;
	enum branch_type type;
	uint16_t offset;
	uint8_t length;
	uint8_t opcode_at, modrm_at; /* where those bytes are in it */
	uint8_t rex;                 /* or 0 */
	/* The register that gets the address; or an unused one that its ModRM byte can name. */
	uint8_t reg;
	bool is_relative;
	bool can_be_absolute; /* its prefixes allow a SIB byte with no index */
	bool has_fs, has_address_size;
	bool uses_r11;
	bool loads_rsp; /* with a value that may lie in another stack */
	/* Exits of one leg that have the same target have different ways. */
	uint8_t way;
	/*
	 * The target of a direct branch, or the address of an operand; for a return, the bytes that
	 * it pops.
	 */
	uint64_t target;
	struct instruction_work work; /* if the reader needs it */
};

/* A restartable sequence: the kernel goes to `abort` if it interrupts a thread within the span. */
struct sequence {
	struct span span;
	uint64_t abort;
	uint32_t flags, signature;
};

struct source_fragment {
	uint64_t pc;
	uint8_t bytes[MAX_SOURCE_SIZE];
	uint16_t size;
	struct source_instruction instructions[MAX_SOURCE_INSTRUCTIONS];
	uint32_t count;
	bool goes_on;      /* past its last instruction */
	uint8_t way;       /* of that exit */
	enum loss refusal; /* of the instruction that follows */
	struct sequence sequence;
	bool needs_flags; /* as they are when it is entered; true unless the caller finds otherwise
			   */
	bool checks_itself, is_near; /* as its reader had them */
	uint8_t hook;                /* the enum hook at which it begins, if the caller sets one */
};

static inline bool is_direct_branch(const struct source_instruction *instruction)
{
	return instruction->type == BRANCH_CONDITIONAL || instruction->type == BRANCH_JUMP ||
	       instruction->type == BRANCH_CALL;
}

/* Of the conditional branches, only LOOP and JRCXZ have none. */
static inline bool has_opposite(const struct source_fragment *source,
				const struct source_instruction *branch)
{
	return source->bytes[branch->offset + branch->opcode_at] < 0xe0;
}

/* What depends on more than a fragment's own code may differ in another process, or in a route. */
static inline bool source_fragment_is_plain(const struct source_fragment *source)
{
	return !source->refusal && !source->sequence.span.size;
}

/* It tells one version of the code from another. */
static inline uint64_t source_fragment_hash(const struct source_fragment *source)
{
	return hash_bytes(source->refusal, source->bytes, source->size);
}

/* The refusal is LOSS_UNREADABLE_CODE if not even one instruction is whole. */
void source_fragment_read(struct source_fragment *source, const struct code_reader *reader,
			  uint64_t pc);

/* The address of the INT3 that it ends with, or 0. */
uint64_t source_fragment_breakpoint(const struct source_fragment *source);

void source_fragment_refuse_last(struct source_fragment *source, enum loss loss);

/* False only if the program is sure to set all the arithmetic flags before it reads any. */
bool source_fragment_needs_flags(const struct source_fragment *source,
				 const struct code_reader *reader);

#endif
