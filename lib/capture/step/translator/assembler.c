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

void assembler_begin(struct assembler *as, const struct settings *settings, uint8_t alignment)
{
	memset(as, 0, offsetof(struct assembler, fragments));
	as->settings = settings;
	as->parcel.alignment = alignment;
}

void assembler_pack(const struct assembler *as, struct parcel *to)
{
	*to = as->parcel;
	memcpy(parcel_fragments(to), as->fragments, to->fragment_count * sizeof(*as->fragments));
	memcpy(parcel_exits(to), as->exits, to->exit_count * sizeof(*as->exits));
	memcpy(parcel_fixups(to), as->fixups, to->fixup_count * sizeof(*as->fixups));
	memcpy(parcel_marks(to), as->marks, to->mark_count * sizeof(*as->marks));
	memcpy(parcel_code(to), as->code, to->code_size);
}

void add_fixup(struct assembler *as, enum fixup_kind kind, size_t bytes_back)
{
	if (kind == FIXUP_ADDRESS && !as->is_movable)
		return;
	as->has_overflowed |= as->parcel.fixup_count == MAX_PARCEL_FIXUPS;
	if (!as->has_overflowed)
		as->fixups[as->parcel.fixup_count++] =
			(struct fixup){ .at = (uint16_t)(here(as) - bytes_back),
					.kind = (uint8_t)kind,
					.gap = sizeof(uint32_t) };
}

static void put_no_ops(struct assembler *as, size_t size)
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

void put_alignment(struct assembler *as, uint32_t alignment, uint32_t lead)
{
	as->parcel.alignment = (uint8_t)max_u64(as->parcel.alignment, alignment);
	put_no_ops(as, -(here(as) + lead) % alignment);
}

/* A cache line may end at any multiple of the parcel's alignment. */
void put_patch_alignment(struct assembler *as, uint32_t size, uint32_t lead)
{
	uint32_t left = -(here(as) + lead) & (as->parcel.alignment - 1U);

	put_no_ops(as, left < size ? left : 0);
}

static void put_distance(struct assembler *as, uint32_t target)
{
	put_32(as, target - (here(as) + 4));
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

static void put_move(struct assembler *as, unsigned reg, uint64_t value, bool is_wide)
{
	if (is_wide || reg >= R8)
		PUT(as, (uint8_t)(REX | (is_wide ? REX_W : 0) | (reg >= R8 ? REX_B : 0)));
	PUT(as, (uint8_t)(0xb8 + reg % 8));
	put_bytes(as, &value, is_wide ? 8 : 4);
}

void put_constant(struct assembler *as, unsigned reg, uint64_t value)
{
	put_move(as, reg, value, value > UINT32_MAX);
}

void put_address(struct assembler *as, unsigned reg, uint64_t address)
{
	put_move(as, reg, address, as->is_movable || address > UINT32_MAX);
	add_fixup(as, FIXUP_ADDRESS, sizeof(address));
}

void put_address_store(struct assembler *as, struct operand to, uint64_t address)
{
	uint32_t low_end;

	put_store(as, to, (uint32_t)address);
	add_fixup(as, FIXUP_ADDRESS, sizeof(uint32_t));
	low_end = here(as);
	to.displacement += (int32_t)sizeof(uint32_t);
	put_store(as, to, (uint32_t)(address >> 32));
	if (as->is_movable && !as->has_overflowed)
		as->fixups[as->parcel.fixup_count - 1].gap = (uint8_t)(here(as) - low_end);
}

void put_literal_address(struct assembler *as, uint64_t address)
{
	put_64(as, address);
	add_fixup(as, FIXUP_ADDRESS, sizeof(address));
}

uint32_t put_jump(struct assembler *as, unsigned condition, uint32_t target)
{
	if (condition == ALWAYS)
		PUT(as, NEAR_JUMP);
	else
		PUT(as, 0x0f, (uint8_t)(0x80 | condition));
	put_distance(as, target);
	return here(as) - 4;
}

void put_jump_to_place(struct assembler *as, unsigned condition, uint32_t place)
{
	put_jump(as, condition, place);
	add_fixup(as, FIXUP_TO_PLACE, sizeof(uint32_t));
}

void put_jump_to_exit(struct assembler *as, unsigned condition, uint32_t exit)
{
	put_jump(as, condition, exit * (uint32_t)sizeof(struct exit));
	add_fixup(as, FIXUP_TO_EXIT, sizeof(uint32_t));
}

void put_exit_number(struct assembler *as, uint32_t exit)
{
	put_store(as, IN_THREAD(exit), exit);
	add_fixup(as, FIXUP_EXIT_NUMBER, sizeof(exit));
}

void put_link(struct assembler *as, unsigned condition, uint32_t exit)
{
	put_patch_alignment(as, sizeof(uint32_t), condition == ALWAYS ? 1 : 2);
	put_jump_to_exit(as, condition, exit);
	as->exits[exit].link = here(as) - 4;
}

uint32_t put_short_jump(struct assembler *as, uint8_t opcode)
{
	PUT(as, opcode, 0);
	return here(as) - 1;
}

void land_short_jump(struct assembler *as, uint32_t distance_at)
{
	uint32_t distance = here(as) - (distance_at + 1);

	as->has_overflowed |= distance > INT8_MAX;
	if (!as->has_overflowed)
		as->code[distance_at] = (uint8_t)distance;
}

void land_distance(struct assembler *as, uint32_t distance_at)
{
	if (!as->has_overflowed)
		store_le(as->code + distance_at, here(as) - (distance_at + 4), 4);
}

void put_mark(struct assembler *as, struct mark mark)
{
	uint16_t *count = &as->parcel.mark_count;

	mark.place = (uint16_t)here(as);
	mark.spills |= as->has_own_r11 ? 0 : 1 << R11;
	if (*count && as->marks[*count - 1].place == mark.place)
		--*count;
	as->has_overflowed |= *count == MAX_PARCEL_MARKS;
	if (!as->has_overflowed)
		as->marks[(*count)++] = mark;
}

struct mark mark_before(const struct assembler *as, uint64_t offset)
{
	return (struct mark){ .kind = MARK_BEFORE,
			      .restart = (uint16_t)here(as),
			      .owner = as->fragment,
			      .offset = (uint16_t)offset };
}

void restart_here(struct assembler *as, uint32_t first)
{
	for (uint32_t i = first; i < as->parcel.mark_count; i++)
		as->marks[i].restart = (uint16_t)here(as);
}

uint32_t add_exit(struct assembler *as, uint32_t routine, struct exit exit)
{
	/* mov dword gs:[exit], number; jmp routine */
	static const uint8_t store[EXIT_NUMBER_AT] = { GS_PREFIX, 0xc7, 0x04, 0x25, THREAD_EXIT };
	bool fits = as->parcel.exit_count < MAX_PARCEL_EXITS;
	/*
	 * One that does not fit takes the last one's place, so that callers can still fill it in.
	 */
	uint32_t number = as->parcel.exit_count - !fits;

	as->has_overflowed |= !fits;
	as->parcel.exit_count += fits;
	memcpy(exit.code, store, sizeof(store));
	store_le(exit.code + EXIT_NUMBER_AT, number, 4);
	exit.code[EXIT_DISTANCE_AT - 1] = NEAR_JUMP;
	store_le(exit.code + EXIT_DISTANCE_AT, routine - (exit_place(number) + EXIT_CODE_SIZE), 4);
	exit.fragment = as->fragment;
	as->exits[number] = exit;
	return number;
}
