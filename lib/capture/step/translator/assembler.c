/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/assembler.h"

#include "base/numbers.h"

enum {
	GS_PREFIX = 0x65,
	REX = 0x40,
	REX_W = 8,
	REX_R = 4,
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

static void put_gs_opcode(struct assembler *as, enum width width, uint8_t opcode, unsigned reg)
{
	PUT(as, GS_PREFIX);
	if (width == BITS_64 || reg >= R8)
		PUT(as, (uint8_t)(REX | (width == BITS_64 ? REX_W : 0) | (reg >= R8 ? REX_R : 0)));
	PUT(as, opcode);
}

void put_gs_operation(struct assembler *as, enum width width, uint8_t opcode, unsigned reg,
		      uint32_t displacement)
{
	put_gs_opcode(as, width, opcode, reg);
	PUT(as, (uint8_t)(reg % 8 << 3 | RSP), 0x25); /* a SIB byte with no base and no index */
	put_32(as, displacement);
}

void put_gs_rcx_operation(struct assembler *as, enum width width, uint8_t opcode, unsigned reg,
			  uint32_t displacement)
{
	put_gs_opcode(as, width, opcode, reg);
	PUT(as, (uint8_t)(0x80 | reg % 8 << 3 | RCX));
	put_32(as, displacement);
}

void put_spill(struct assembler *as, unsigned reg)
{
	put_gs_operation(as, BITS_64, MOVE_TO, reg, IN_THREAD(registers) + reg * 8);
}

void put_unspill(struct assembler *as, unsigned reg)
{
	put_gs_operation(as, BITS_64, MOVE_FROM, reg, IN_THREAD(registers) + reg * 8);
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

uint32_t put_patchable_jump(struct assembler *as, unsigned condition, uint32_t target)
{
	uint32_t left = CACHE_LINE - (here(as) + (condition == ALWAYS ? 1 : 2)) % CACHE_LINE;

	put_no_ops(as, left < 4 ? left : 0);
	put_jump(as, condition, target);
	return here(as) - 4;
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
	if (out->mark_count && out->marks[out->mark_count - 1].place == mark.place)
		out->mark_count--;
	as->has_overflowed |= out->mark_count == MAX_TRANSLATION_MARKS;
	if (!as->has_overflowed)
		out->marks[out->mark_count++] = mark;
}

uint32_t add_exit(struct assembler *as, struct exit exit)
{
	/* mov dword gs:[exit], number; jmp routine */
	static const uint8_t store[] = { GS_PREFIX, 0xc7, 0x04, 0x25, THREAD_EXIT, 0, 0, 0 };
	enum {
		JUMP_AT = sizeof(store) + 4,
		CODE_SIZE = JUMP_AT + 5
	};
	bool fits = as->out->exit_count < MAX_TRANSLATION_EXITS;
	/* One that does not fit takes the last one's place, so that callers can still fill it in.
	 */
	uint32_t number = as->first_exit + as->out->exit_count - !fits;
	uint32_t routine =
		exit.kind == EXIT_INDIRECT || exit.kind == EXIT_LANDING || exit.kind == EXIT_CHANGED
			? ENTRY_SPILLED_EXIT
			: ENTRY_EXIT;

	as->has_overflowed |= !fits;
	as->out->exit_count += fits;
	memcpy(exit.code, store, sizeof(store));
	store_le(exit.code + sizeof(store), number, 4);
	exit.code[JUMP_AT] = NEAR_JUMP;
	store_le(exit.code + JUMP_AT + 1, routine - (exit_place(number) + CODE_SIZE), 4);
	exit.fragment = as->fragment;
	exit.cell = (uint8_t)(number % CELL_COUNT);
	*exit_numbered(as, number) = exit;
	return number;
}
