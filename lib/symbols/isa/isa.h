/* SPDX-License-Identifier: MIT */
/* Machine code of any instruction set, which is named by its ELF machine number (e_machine). */
#ifndef SYMBOLS_ISA_ISA_H
#define SYMBOLS_ISA_ISA_H

#include <pebt/recording.h>
#include <stdbool.h>

#include "base/array.h"
#include "model/events.h"
#include "model/span.h"

/* In any instruction set. */
enum {
	MAX_INSTRUCTION_LENGTH = 15
};

struct instruction {
	const struct instruction_set *set;
	const uint8_t *bytes;
	uint64_t address;
	uint64_t target; /* if it is direct */
	enum branch_type type;
	uint8_t length;
	uint8_t head_length; /* for the head cache; 0 keeps it out */
	bool is_direct;
	bool may_branch;       /* also true of system calls and traps, which have no type */
	bool may_fall_through; /* to the next instruction, with no entry in a branch stack */
	bool is_nop;
	bool starts_with_lock; /* a prefix of one byte, which a branch may skip */
};

static inline uint64_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->length;
}

/* Whether the next instruction can run after it, either at once or when a call returns. */
static inline bool instruction_continues(const struct instruction *instruction)
{
	return instruction->may_fall_through || branch_type_is_call(instruction->type);
}

struct instruction_text {
	char text[128];
};

/* In the syntax of the architecture's manual. It is empty for a zeroed instruction. */
struct instruction_text instruction_format(const struct instruction *instruction);

struct instruction_class {
	char mnemonic[32];
	const char *category, *extension; /* static strings, such as "COND_BR" and "AVX2" */
};

struct instruction_class instruction_classify(const struct instruction *instruction);

/* By the next byte: a node's number; an instruction's, negated and less 1; or 0 for neither. */
struct head_node {
	int16_t links[UINT8_MAX + 1];
};

/*
 * Speeds up the decoding of much code. It caches instructions by their head, the bytes before any
 * displacement or immediate, since there are few distinct heads. Zeroed, it is empty.
 */
struct head_cache {
	const struct instruction_set *set; /* it is emptied when that changes */
	ARRAY(struct head_node) heads;     /* a trie, since no head is a prefix of another */
	ARRAY(struct instruction) instructions;
};

void head_cache_free(struct head_cache *cache);

/* The one way to step through code:  while (code_walk_next(&walk)) use(&walk.instruction); */
struct code_walk {
	struct instruction instruction; /* the present one */
	const struct instruction_set *set;
	struct pebt_bytes rest;   /* the code from `next` on */
	uint64_t next, end;       /* no instruction that starts at `end` or later is given */
	struct head_cache *cache; /* may be set, to speed up a long walk */
};

/* `code` lies at the span's start. The last instruction may reach past the span's end. */
struct code_walk code_walk_start(uint32_t machine, struct pebt_bytes code, struct span span);

/*
 * False at the end, and before bytes that are no whole instruction. The walk then stays as it is.
 */
bool code_walk_next(struct code_walk *walk);

/* The first instruction of the code. It is zeroed, and so has no length, if there is none. */
struct instruction isa_decode(uint32_t machine, struct pebt_bytes code, uint64_t address);

/* Whether this build decodes the machine's code. */
bool isa_decodes(uint32_t machine);

/*
 * The length of the shortest instruction. If the machine is not known, uname's name for it serves.
 */
uint8_t isa_least_length(uint32_t machine, const char *architecture);

/* For a note on code that was not decoded: which code this build cannot decode, in a few words. */
const char *isa_limits(void);

/* The code after its first `size` bytes. It must have at least that many. */
static inline struct pebt_bytes code_after(struct pebt_bytes code, size_t size)
{
	return size ? (struct pebt_bytes){ .data = code.data + size, .size = code.size - size }
		    : code;
}

/* How many bytes of no-ops the code starts with, as long as they could be there for alignment. */
size_t isa_padding(uint32_t machine, struct pebt_bytes code);

/* The length of the code up to its first unconditional jump or return. */
size_t isa_run_length(uint32_t machine, struct pebt_bytes code);

/*
 * A hash of the instructions that stays the same wherever they and their data are linked. Numbers
 * in `image` are taken for addresses. It is 0 if nothing can be decoded.
 */
uint64_t isa_fingerprint(uint32_t machine, struct pebt_bytes code, struct span image);

/* An entry of a PLT, and the address of the GOT slot that it jumps through. */
struct stub {
	uint64_t size, slot;
};

struct plt_format {
	uint32_t jump_slot, global_data,
		indirect; /* the types of the relocations that fill slots */
	/* Reads the first stub of the code. `entry_size` is that of its section, and may be 0. */
	struct stub (*read_stub)(struct pebt_bytes code, uint64_t address, uint64_t entry_size);
};

/* NULL if the machine's stubs are not known. */
const struct plt_format *isa_plt_format(uint32_t machine);

/* What an instruction set provides. Each is one file of this folder, and is listed in isa.c. */
struct instruction_set {
	uint32_t machine;
	const char *architecture; /* as uname names it */
	uint8_t least_length;
	struct plt_format plt; /* may be zeroed */

	/*
	 * Completes an instruction that has only its set, bytes and address. `size` bytes may be
	 * read. It is NULL in a build that lacks the library for it.
	 */
	bool (*decode)(struct instruction *instruction, size_t size);
	/* Sets the target of a direct branch. Only a set that gives head lengths needs it. */
	void (*find_target)(struct instruction *instruction);

	struct instruction_text (*format)(const struct instruction *instruction);
	struct instruction_class (*classify)(const struct instruction *instruction);
	uint64_t (*fingerprint)(struct code_walk walk, struct span image);
};

extern const struct instruction_set x86_64_set, i386_set, aarch64_set;

/* The text of AArch64 instructions, from LLVM's disassembler. */

/* Addresses are given as distances. It is empty without LLVM, or if that does not know the word. */
struct instruction_text aarch64_text(uint32_t word);

#endif
