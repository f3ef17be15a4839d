/* SPDX-License-Identifier: MIT */
/* Puts a parcel together: machine code, with its marks, exits and fixups. */
#ifndef CAPTURE_STEP_TRANSLATOR_ASSEMBLER_H
#define CAPTURE_STEP_TRANSLATOR_ASSEMBLER_H

#include <string.h>

#include "capture/step/runtime/protocol.h"

/* Call assembler_begin(). */
struct assembler {
	const struct settings *settings;
	bool is_movable;     /* the parcel is to suit the same code at any other address */
	bool has_own_r11;    /* R11 has the program's value here, and not the trail's next entry */
	bool has_overflowed; /* something did not fit, so the parcel must not be used */
	uint8_t fragment;    /* the present one */

	struct parcel parcel;
	struct parcel_fragment fragments[MAX_PARCEL_FRAGMENTS];
	struct exit exits[MAX_PARCEL_EXITS];
	struct fixup fixups[MAX_PARCEL_FIXUPS];
	struct mark marks[MAX_PARCEL_MARKS];
	uint8_t code[MAX_PARCEL_CODE];
};

#define PUT(as, ...)                                                                               \
	put_bytes(as, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

enum condition {
	IF_NOT_BELOW = 3,
	IF_EQUAL = 4,
	IF_UNEQUAL = 5,
	IF_ABOVE = 7,
	ALWAYS = 16,
};

/* Opcodes that take a register and an operand. */
enum opcode {
	ADD_FROM = 0x03,
	AND_FROM = 0x23,
	SUBTRACT_FROM = 0x2b,
	COMPARE_WITH = 0x3b,
	MOVE_SIGNED_32 = 0x63,
	MULTIPLY_BY_CONSTANT = 0x69,
	MOVE_TO = 0x89,
	MOVE_FROM = 0x8b,
	LOAD_ADDRESS = 0x8d,
};

/* Opcodes that take only an operand. The low digit stands in the place of the register. */
enum lone_opcode {
	AND_CONSTANT = 0x814,
	COMPARE_CONSTANT = 0x817,
	COMPARE_BYTE = 0x807,
	POP_TO = 0x8f0,
	SHIFT_RIGHT = 0xc15,
	MOVE_BYTE = 0xc60,
	MOVE_CONSTANT = 0xc70,
	TEST_BYTE = 0xf60,
	JUMP_THROUGH = 0xff4,
	PUSH_FROM = 0xff6,
};

/* Instructions, or their first bytes, that have no ModRM byte. */
enum {
	PUSH_REGISTER = 0x50,
	POP_REGISTER = 0x58,
	FS_PREFIX = 0x64,
	OPERAND_SIZE_PREFIX = 0x66,
	ADDRESS_SIZE_PREFIX = 0x67,
	PUSH_CONSTANT = 0x68,
	SHORT_JUMP_IF = 0x70,
	RETURN = 0xc3,
	JUMP_IF_RCX_ZERO = 0xe3,
	CALL = 0xe8,
	SHORT_JUMP = 0xeb,
};

enum {
	SPILL_SIZE = 9,
	NO_BASE = REGISTER_COUNT,
	RIP,
};

/*
 * A register, or memory at a base plus a displacement. For RIP, the displacement is an offset in
 * the parcel.
 */
struct operand {
	uint8_t base;
	uint8_t index, scale; /* the scale is 0 with no index */
	bool is_memory, is_in_thread;
	int32_t displacement;
};

#define IN_REGISTER(reg) ((struct operand){ .base = (reg) })
#define AT(reg, offset)                                                                            \
	((struct operand){ .base = (reg), .is_memory = true, .displacement = (int32_t)(offset) })
#define IN_THREAD_AT(reg, offset)                                                                  \
	((struct operand){ .base = (reg),                                                          \
			   .is_memory = true,                                                      \
			   .is_in_thread = true,                                                   \
			   .displacement = (int32_t)(offset) })
#define IN_THREAD(member) IN_THREAD_AT(NO_BASE, offsetof(struct thread, member))

#define IN_TRAIL(member) AT(R11, offsetof(struct trail_entry, member))

enum width {
	BITS_32,
	BITS_64
};

void assembler_begin(struct assembler *as, const struct settings *settings, uint8_t alignment);

/* `to` needs room for parcel_size(). */
void assembler_pack(const struct assembler *as, struct parcel *to);

static inline uint32_t here(const struct assembler *as)
{
	return as->parcel.code_size;
}

static inline void put_bytes(struct assembler *as, const void *bytes, size_t size)
{
	as->has_overflowed |= size > MAX_PARCEL_CODE - here(as);
	if (as->has_overflowed)
		return;
	memcpy(as->code + here(as), bytes, size);
	as->parcel.code_size += (uint16_t)size;
}

static inline void put_32(struct assembler *as, uint32_t value)
{
	put_bytes(as, &value, sizeof(value));
}

static inline void put_64(struct assembler *as, uint64_t value)
{
	put_bytes(as, &value, sizeof(value));
}

/* For the field that begins so many bytes back. */
void add_fixup(struct assembler *as, enum fixup_kind kind, size_t bytes_back);

/* Pads until the byte that lies `lead` further on has an aligned address. */
void put_alignment(struct assembler *as, uint32_t alignment, uint32_t lead);

/* Pads so that `size` bytes, `lead` further on, lie in one cache line. They can then be patched. */
void put_patch_alignment(struct assembler *as, uint32_t size, uint32_t lead);

/* Any constant that the instruction has is put next. */
void put_operation(struct assembler *as, enum width width, enum opcode opcode, unsigned reg,
		   struct operand operand);
void put_lone_operation(struct assembler *as, enum width width, enum lone_opcode opcode,
			struct operand operand);

/* Stores 32 bits. */
void put_store(struct assembler *as, struct operand operand, uint32_t value);

/* Stores at least `size` bytes of a vector register, at an offset in the thread. */
void put_vector_store(struct assembler *as, unsigned reg, size_t size, bool has_avx512,
		      size_t offset);
void put_opmask_store(struct assembler *as, unsigned reg, size_t offset);

struct operand spill_of(unsigned reg);
void put_spill(struct assembler *as, unsigned reg);
void put_unspill(struct assembler *as, unsigned reg);
void put_constant(struct assembler *as, unsigned reg, uint64_t value);

/* Each of these takes an address of the program's. */
void put_address(struct assembler *as, unsigned reg, uint64_t address);
void put_address_store(struct assembler *as, struct operand to, uint64_t address);
void put_literal_address(struct assembler *as, uint64_t address);

/* To an offset in the parcel. It gives that of the distance, which land_distance() may set anew. */
uint32_t put_jump(struct assembler *as, unsigned condition, uint32_t target);
void put_jump_to_place(struct assembler *as, unsigned condition, uint32_t place);
void put_jump_to_exit(struct assembler *as, unsigned condition, uint32_t exit);

/* Tells the runtime's routines which exit the thread is about to take. */
void put_exit_number(struct assembler *as, uint32_t exit);

/* Gives the offset of a short jump's distance, for land_short_jump() to set. */
uint32_t put_short_jump(struct assembler *as, uint8_t opcode);
void land_short_jump(struct assembler *as, uint32_t distance_at);

/* As land_short_jump(), for a distance of four bytes. */
void land_distance(struct assembler *as, uint32_t distance_at);

/* The mark holds from here on, and replaces any mark that is already at this place. */
void put_mark(struct assembler *as, struct mark mark);

/*
 * The mark for code that has had no effect beyond this offset of the fragment, and may run again.
 */
struct mark mark_before(const struct assembler *as, uint64_t offset);

/* A thread that is stopped under the marks from `first` on skips the rest of their code. */
void restart_here(struct assembler *as, uint32_t first);

/* Gives its number. `routine` is the ENTRY_ that suits what is spilled. */
uint32_t add_exit(struct assembler *as, uint32_t routine, struct exit exit);

/* A jump to a direct exit, which the runtime will link. */
void put_link(struct assembler *as, unsigned condition, uint32_t exit);

#endif
