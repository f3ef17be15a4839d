/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/assembler.h"

#include "base/numbers.h"

enum {
	GS_PREFIX = 0x65,
	REX = 0x40,
	REX_W = 8,
	REX_R = 4,
	REX_X = 2,
	REX_B = 1,
	NEAR_JUMP = 0xe9,
};

void put_bytes(struct assembler *as, const void *bytes, size_t size)
{
	as->has_overflowed |= size > MAX_TRANSLATION_SIZE - as->out->size;
	if (as->has_overflowed)
		return;
	memcpy(as->out->code + as->out->size, bytes, size);
	as->out->size += (uint32_t)size;
}

void put_32(struct assembler *as, uint32_t value)
{
	put_bytes(as, &value, sizeof(value));
}

void put_64(struct assembler *as, uint64_t value)
{
	put_bytes(as, &value, sizeof(value));
}

void put_no_ops(struct assembler *as, size_t size)
{
	static const uint8_t no_ops[][5] = { { 0x90 },
					     { 0x66, 0x90 },
					     { 0x0f, 0x1f, 0 },
					     { 0x0f, 0x1f, 0x40, 0 },
					     { 0x0f, 0x1f, 0x44, 0, 0 } };

	for (size_t part; size; size -= part) {
		part = (size_t)min_u64(size, sizeof(*no_ops));
		put_bytes(as, no_ops[part - 1], part);
	}
}

static void put_memory_operand(struct assembler *as, unsigned reg, struct operand operand)
{
	enum {
		WITH_BYTE = 0x40,
		WITH_32_BITS = 0x80,
		NO_INDEX = RSP << 3,
	};
	unsigned index = operand.scale ? (unsigned)__builtin_ctz(operand.scale) << 6 |
						 operand.index % 8U << 3
				       : NO_INDEX;
	bool is_short = (int8_t)operand.displacement == operand.displacement;
	uint8_t mode = !operand.displacement && operand.base % 8 != RBP ? 0
		       : is_short                                       ? WITH_BYTE
									: WITH_32_BITS;

	if (operand.base == RIP) {
		PUT(as, (uint8_t)(reg << 3 | RBP));
		put_distance(as, (uint32_t)operand.displacement);
		return;
	}
	if (operand.base == NO_BASE) {
		PUT(as, (uint8_t)(reg << 3 | RSP), (uint8_t)(index | RBP));
		put_32(as, (uint32_t)operand.displacement);
		return;
	}
	if (operand.scale || operand.base % 8 == RSP)
		PUT(as, (uint8_t)(mode | reg << 3 | RSP), (uint8_t)(index | operand.base % 8));
	else
		PUT(as, (uint8_t)(mode | reg << 3 | operand.base % 8));
	put_bytes(as, &operand.displacement, !mode ? 0 : is_short ? 1 : 4);
}

void put_operation(struct assembler *as, enum width width, enum opcode opcode, unsigned reg,
		   struct operand operand)
{
	const uint8_t two_registers = 0xc0;
	uint8_t rex = (width == BITS_64 ? REX_W : 0) | (reg >= R8 ? REX_R : 0) |
		      (operand.scale && operand.index >= R8 ? REX_X : 0) |
		      (operand.base >= R8 && operand.base < NO_BASE ? REX_B : 0);

	if (operand.is_in_thread)
		PUT(as, GS_PREFIX);
	if (rex)
		PUT(as, REX | rex);
	PUT(as, (uint8_t)opcode);
	if (operand.is_memory)
		put_memory_operand(as, reg % 8, operand);
	else
		PUT(as, (uint8_t)(two_registers | reg % 8 << 3 | operand.base % 8));
}

void put_lone_operation(struct assembler *as, enum width width, enum lone_opcode opcode,
			struct operand operand)
{
	put_operation(as, width, (enum opcode)(opcode >> 4), opcode & 0xf, operand);
}

void put_store(struct assembler *as, struct operand operand, uint32_t value)
{
	put_lone_operation(as, BITS_32, MOVE_CONSTANT, operand);
	put_32(as, value);
}

/* vmovdqu, or vmovdqu64. Both prefixes hold the high bits of the register inverted. */
void put_vector_store(struct assembler *as, unsigned reg, size_t size, bool has_avx512,
		      size_t offset)
{
	const uint8_t vex = 0xc5, evex = 0x62, store = 0x7f;
	unsigned length = size > 32 ? 2 : size > 16, high = (~reg & 8) << 4;

	if (has_avx512)
		PUT(as, GS_PREFIX, evex, (uint8_t)(high | 0x61 | (~reg & 16)), 0xfe,
		    (uint8_t)(length << 5 | 8), store);
	else
		PUT(as, GS_PREFIX, vex, (uint8_t)(high | 0x7a | length << 2), store);
	put_memory_operand(as, reg % 8, IN_THREAD_AT(NO_BASE, offset));
}

void put_opmask_store(struct assembler *as, unsigned reg, size_t offset)
{
	static const uint8_t kmovw_in_thread[] = { GS_PREFIX, 0xc5, 0xf8, 0x91 };

	put_bytes(as, kmovw_in_thread, sizeof(kmovw_in_thread));
	put_memory_operand(as, reg, IN_THREAD_AT(NO_BASE, offset));
}

struct operand spill_of(unsigned reg)
{
	return IN_THREAD_AT(NO_BASE, offsetof(struct thread, registers) + reg * sizeof(uint64_t));
}

void put_spill(struct assembler *as, unsigned reg)
{
	put_operation(as, BITS_64, MOVE_TO, reg, spill_of(reg));
}

void put_unspill(struct assembler *as, unsigned reg)
{
	put_operation(as, BITS_64, MOVE_FROM, reg, spill_of(reg));
}

void put_constant(struct assembler *as, unsigned reg, uint64_t value)
{
	bool is_wide = value > UINT32_MAX;

	if (is_wide || reg >= R8)
		PUT(as, (uint8_t)(REX | (is_wide ? REX_W : 0) | (reg >= R8 ? REX_B : 0)));
	PUT(as, (uint8_t)(0xb8 + reg % 8));
	put_bytes(as, &value, is_wide ? 8 : 4);
}

void put_distance(struct assembler *as, uint32_t target)
{
	put_32(as, target - (here(as) + 4));
}

void put_jump(struct assembler *as, unsigned condition, uint32_t target)
{
	if (condition == ALWAYS)
		PUT(as, NEAR_JUMP);
	else
		PUT(as, 0x0f, (uint8_t)(0x80 | condition));
	put_distance(as, target);
}

/* The distance lies within one cache line, so that it can be patched while other threads run it. */
void put_link(struct assembler *as, unsigned condition, uint32_t exit)
{
	uint32_t left = CACHE_LINE - (here(as) + (condition == ALWAYS ? 1 : 2)) % CACHE_LINE;

	put_no_ops(as, left < 4 ? left : 0);
	put_jump(as, condition, exit_place(exit));
	exit_numbered(as, exit)->link = here(as) - 4;
}

uint32_t put_short_jump(struct assembler *as, uint8_t opcode)
{
	PUT(as, opcode, 0);
	return here(as) - 1;
}

void land_short_jump(struct assembler *as, uint32_t distance_place)
{
	uint32_t distance = here(as) - (distance_place + 1);

	as->has_overflowed |= distance > INT8_MAX;
	if (!as->has_overflowed)
		as->out->code[distance_place - as->place] = (uint8_t)distance;
}

void land_distance(struct assembler *as, uint32_t distance_place)
{
	if (!as->has_overflowed)
		store_le(as->out->code + (distance_place - as->place),
			 here(as) - (distance_place + 4), 4);
}

void put_mark(struct assembler *as, struct mark mark)
{
	struct translation *out = as->out;

	mark.place = here(as);
	mark.spills |= as->has_own_r11 ? 0 : 1 << R11;
	if (out->mark_count && out->marks[out->mark_count - 1].place == mark.place)
		out->mark_count--;
	as->has_overflowed |= out->mark_count == MAX_TRANSLATION_MARKS;
	if (!as->has_overflowed)
		out->marks[out->mark_count++] = mark;
}

struct mark mark_before(const struct assembler *as, uint64_t offset)
{
	return (struct mark){ .kind = MARK_BEFORE,
			      .restart = here(as),
			      .owner = as->fragment,
			      .offset = (uint16_t)offset };
}

void restart_here(struct assembler *as, uint32_t first)
{
	for (uint32_t i = first; i < as->out->mark_count; i++)
		as->out->marks[i].restart = here(as);
}

uint32_t add_exit(struct assembler *as, uint32_t routine, struct exit exit)
{
	/* mov dword gs:[exit], number; jmp routine */
	static const uint8_t store[] = { GS_PREFIX, 0xc7, 0x04, 0x25, THREAD_EXIT, 0, 0, 0 };
	enum {
		JUMP_AT = sizeof(store) + 4,
		CODE_SIZE = JUMP_AT + 5
	};
	bool fits = as->out->exit_count < MAX_TRANSLATION_EXITS;
	/*
	 * One that does not fit takes the last one's place, so that callers can still fill it in.
	 */
	uint32_t number = as->first_exit + as->out->exit_count - !fits;

	as->has_overflowed |= !fits;
	as->out->exit_count += fits;
	memcpy(exit.code, store, sizeof(store));
	store_le(exit.code + sizeof(store), number, 4);
	exit.code[JUMP_AT] = NEAR_JUMP;
	store_le(exit.code + JUMP_AT + 1, routine - (exit_place(number) + CODE_SIZE), 4);
	exit.fragment = as->fragment;
	*exit_numbered(as, number) = exit;
	return number;
}
