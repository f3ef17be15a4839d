/* SPDX-License-Identifier: MIT */
/* Appends machine code, marks and exits to a translation. */
#ifndef CAPTURE_STEP_TRANSLATOR_ASSEMBLER_H
#define CAPTURE_STEP_TRANSLATOR_ASSEMBLER_H

#include "capture/step/runtime/protocol.h"

struct assembler {
	struct translation *out;
	uint64_t region;                      /* its address in the process */
	uint32_t place, first_exit, fragment; /* as the request has them */
	const struct settings *settings;
	bool has_overflowed; /* something did not fit, so the translation must not be used */
};

/* Displacements from GS. */
#define IN_THREAD(member) ((uint32_t)offsetof(struct thread, member))
#define IN_SHARE(member) ((uint32_t)(THREAD_SIZE + offsetof(struct share, member)))

#define PUT(as, ...)                                                                               \
	put_bytes(as, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

enum {
	CONDITION_EQUAL = 4,
	CONDITION_UNEQUAL = 5,
	CONDITION_ABOVE = 7,
	ALWAYS = 16,

	/* Opcodes that take a ModRM operand. */
	AND_FROM = 0x23,
	COMPARE_FROM = 0x3b,
	MOVE_TO = 0x89,
	MOVE_FROM = 0x8b,
	POP_TO = 0x8f,
	MOVE_CONSTANT = 0xc7,
	GROUP_FF = 0xff,
	INCREMENT = 0, /* opcode extensions of GROUP_FF, given in place of a register */
	DECREMENT = 1,
	JUMP_THROUGH = 4,

	SPILL_SIZE = 9,
	CACHE_LINE = 64,
};

enum width {
	BITS_32,
	BITS_64
};

static inline uint32_t here(const struct assembler *as)
{
	return as->place + as->out->size;
}

void put_bytes(struct assembler *as, const void *bytes, size_t size);
void put_32(struct assembler *as, uint32_t value);
void put_64(struct assembler *as, uint64_t value);
void put_no_ops(struct assembler *as, size_t size);

/* The operand is at GS plus the displacement. */
void put_gs_operation(struct assembler *as, enum width width, uint8_t opcode, unsigned reg,
		      uint32_t displacement);

/* The operand is at GS plus the displacement plus RCX. */
void put_gs_rcx_operation(struct assembler *as, enum width width, uint8_t opcode, unsigned reg,
			  uint32_t displacement);

void put_spill(struct assembler *as, unsigned reg);
void put_unspill(struct assembler *as, unsigned reg);
void put_constant(struct assembler *as, unsigned reg, uint64_t value);

/* Appends the 32-bit distance to the place `target`, as the last field of an instruction. */
void put_distance(struct assembler *as, uint32_t target);
void put_jump(struct assembler *as, unsigned condition, uint32_t target);

/* A jump whose distance can be patched while other threads run it. Returns the distance's place. */
uint32_t put_patchable_jump(struct assembler *as, unsigned condition, uint32_t target);

/* Gives the place of a short jump's distance, for land_short_jump() to set. */
uint32_t put_short_jump(struct assembler *as, uint8_t opcode);
void land_short_jump(struct assembler *as, uint32_t distance_place);

/* As land_short_jump(), for a distance of four bytes. */
void land_distance(struct assembler *as, uint32_t distance_place);

/* The mark holds from here on, and replaces any mark that is already at this place. */
void put_mark(struct assembler *as, struct mark mark);

/* Gives its number. */
uint32_t add_exit(struct assembler *as, struct exit exit);

static inline struct exit *exit_numbered(const struct assembler *as, uint32_t number)
{
	return &as->out->exits[number - as->first_exit];
}

#endif
