/* SPDX-License-Identifier: MIT */
/* Reads from x86-64 code how far below its frame pointer a function keeps its stack pointer. */
#include "symbols/unwind/frame_state.h"

#include "base/numbers.h"
#include "symbols/unwind/x86_decoded.h"

#ifdef HAVE_ZYDIS
enum {
	WORD_SIZE = sizeof(uint64_t)
};

/* Depths are the frame pointer less the stack pointer. */
struct sweep {
	int64_t depth, body_depth;
	uint64_t last_move; /* the address of the instruction */
	bool has_frame, is_in_body, varies;
};

static bool sets_frame_pointer(const struct decoded *decoded)
{
	return decoded->whole.mnemonic == ZYDIS_MNEMONIC_MOV &&
	       pointer_register(&decoded->operands[0]) == DWARF_BP &&
	       pointer_register(&decoded->operands[1]) == DWARF_SP;
}

static void move_stack_pointer(struct sweep *sweep, const struct decoded *decoded)
{
	const ZydisDecodedOperand *from = &decoded->operands[1];
	ZydisMnemonic mnemonic = decoded->whole.mnemonic;

	sweep->last_move = decoded->summary.address;
	if (mnemonic == ZYDIS_MNEMONIC_PUSH)
		sweep->depth += WORD_SIZE;
	else if (mnemonic == ZYDIS_MNEMONIC_POP)
		sweep->depth -= WORD_SIZE;
	else if (mnemonic == ZYDIS_MNEMONIC_SUB && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		sweep->depth += from->imm.value.s;
	else if (mnemonic == ZYDIS_MNEMONIC_ADD && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		sweep->depth -= from->imm.value.s;
	else if (mnemonic == ZYDIS_MNEMONIC_LEA && from->mem.base == ZYDIS_REGISTER_RBP)
		sweep->depth = -from->mem.disp.value;
	else if (mnemonic == ZYDIS_MNEMONIC_LEAVE ||
		 (mnemonic == ZYDIS_MNEMONIC_MOV && pointer_register(from) == DWARF_BP))
		sweep->depth = 0;
	else
		sweep->varies = true;
}

/* The body starts at the first jump. If that repeats a move, it probes a large frame. */
static void pass_jump(struct sweep *sweep, const struct instruction *jump)
{
	if (!sweep->is_in_body) {
		sweep->is_in_body = true;
		sweep->body_depth = sweep->depth;
		sweep->varies |= jump->is_direct && jump->target <= sweep->last_move;
	}
	sweep->varies |= sweep->depth > sweep->body_depth;
	if (!jump->may_fall_through)
		sweep->depth = sweep->body_depth;
}

static void pass(struct sweep *sweep, const struct decoded *decoded)
{
	if (!sweep->has_frame)
		sweep->has_frame = sets_frame_pointer(decoded);
	else if (decoded->summary.type && !branch_type_is_call(decoded->summary.type))
		pass_jump(sweep, &decoded->summary);
	else if (!decoded->summary.may_branch &&
		 written_registers(&decoded->whole, decoded->operands) >> DWARF_SP & 1)
		move_stack_pointer(sweep, decoded);
}

struct frame_extent x86_frame_extent(const struct elf_file *file, struct span function,
				     uint64_t address)
{
	struct sweep sweep = { 0 }, there = { 0 };
	struct decoded decoded;
	uint64_t at = function.address;

	for (; span_holds(function, at) && x86_decode(file, at, &decoded);
	     at += decoded.summary.length) {
		if (at <= address)
			there = sweep;
		pass(&sweep, &decoded);
	}
	if (!there.has_frame || there.depth < 0 || there.body_depth < 0)
		return (struct frame_extent){ 0 };
	return (struct frame_extent){
		.entry = function.address,
		.least_size = there.is_in_body
				      ? min_u64((uint64_t)there.depth, (uint64_t)there.body_depth)
				      : (uint64_t)there.depth,
		.is_exact = !sweep.varies && !span_holds(function, at) &&
			    (!there.is_in_body || there.depth == there.body_depth)
	};
}
#else
struct frame_extent x86_frame_extent(const struct elf_file *file, struct span function,
				     uint64_t address)
{
	(void)file, (void)function, (void)address;
	return (struct frame_extent){ 0 };
}
#endif
