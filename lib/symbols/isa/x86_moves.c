/* SPDX-License-Identifier: MIT */
#include "symbols/isa/moves.h"

#include <elf.h>

#include "symbols/isa/x86_registers.h"

#ifdef HAVE_ZYDIS
static void describe_memory(const ZydisDecodedOperand *operand, struct move *move)
{
	move->has_operand = operand->mem.segment != ZYDIS_REGISTER_FS &&
			    operand->mem.segment != ZYDIS_REGISTER_GS;

	move->operand = (struct memory_operand){
		.base = register_number(operand->mem.base),
		.has_index = operand->mem.index != ZYDIS_REGISTER_NONE,
		.displacement = (uint64_t)operand->mem.disp.value +
				(operand->mem.base == ZYDIS_REGISTER_RIP ? span_end(move->span) : 0)
	};
	move->from = operand->mem.scale == 1 ? register_number(operand->mem.index) : NO_REGISTER;
}

static enum move_kind kind_of(ZydisMnemonic mnemonic, const struct move *move, uint8_t source)
{
	if (move->to == NO_REGISTER)
		return MOVE_UNKNOWN;
	if (mnemonic == ZYDIS_MNEMONIC_MOV && move->has_operand)
		return MOVE_LOAD;
	if (mnemonic == ZYDIS_MNEMONIC_LEA && move->has_operand)
		return MOVE_ADDRESS;
	if (source == NO_REGISTER)
		return MOVE_UNKNOWN;
	if (mnemonic == ZYDIS_MNEMONIC_MOV)
		return MOVE_COPY;
	return mnemonic == ZYDIS_MNEMONIC_ADD ? MOVE_SUM : MOVE_UNKNOWN;
}

static struct move describe(const ZydisDecodedInstruction *decoded,
			    const ZydisDecodedOperand *operands, uint64_t address)
{
	struct move move = { .span = { .address = address, .size = decoded->length },
			     .to = NO_REGISTER,
			     .from = NO_REGISTER,
			     .changes = written_registers(decoded, operands) };
	unsigned in_memory = 0;

	for (size_t i = 0; i < decoded->operand_count; i++)
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && !in_memory++)
			describe_memory(&operands[i], &move);
	/* A call through memory also writes the stack, but its load is what gets sampled. */
	if (decoded->meta.category == ZYDIS_CATEGORY_CALL)
		move.changes = CALLER_SAVED;
	else
		move.has_operand &= in_memory == 1;
	if (decoded->operand_count_visible == 2) {
		move.to = pointer_register(&operands[0]);
		move.from = in_memory ? move.from : pointer_register(&operands[1]);
		move.kind = kind_of(decoded->mnemonic, &move, pointer_register(&operands[1]));
	}
	return move;
}

static void mark_joins(struct pebt_bytes code, uint64_t address, move_list *moves)
{
	for (size_t i = 0; i < moves->count; i++) {
		uint64_t at = moves->items[i].span.address;
		struct instruction instruction =
			isa_decode(EM_X86_64, code_after(code, at - address), at);
		size_t after;

		if (!instruction_continues(&instruction) && i + 1 < moves->count)
			moves->items[i + 1].is_joined = true;
		after = instruction.is_direct ? spans_after(moves, instruction.target) : 0;
		if (after && span_holds(moves->items[after - 1].span, instruction.target))
			moves->items[after - 1].is_joined = true;
	}
}

bool isa_list_moves(uint32_t machine, struct pebt_bytes code, uint64_t address, move_list *moves)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	moves->count = 0;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t done = 0;
	     machine == EM_X86_64 && done < code.size &&
	     ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data + done, code.size - done,
						 &decoded, operands));
	     done += decoded.length)
		if (!array_append(moves, describe(&decoded, operands, address + done)))
			return false;
	mark_joins(code, address, moves);
	return true;
}
#else
bool isa_list_moves(uint32_t machine, struct pebt_bytes code, uint64_t address, move_list *moves)
{
	(void)machine, (void)code, (void)address;
	moves->count = 0;
	return true;
}
#endif
