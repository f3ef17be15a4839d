/* SPDX-License-Identifier: MIT */
/* Gives Zydis's general registers the numbers that DWARF has for them on x86-64. */
#ifndef SYMBOLS_ISA_X86_REGISTERS_H
#define SYMBOLS_ISA_X86_REGISTERS_H

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>

#include "symbols/isa/moves.h"

/* All but rbx, rbp, rsp and r12 to r15. */
enum {
	CALLER_SAVED = 0x0f37
};

static inline uint8_t register_number(ZydisRegister part)
{
	/* DWARF orders the first eight differently from the instruction set. */
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? numbers[whole - ZYDIS_REGISTER_RAX]
		       : NO_REGISTER;
}

/* NO_REGISTER unless the operand is a whole general register. */
static inline uint8_t pointer_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size == 64
		       ? register_number(operand->reg.value)
		       : NO_REGISTER;
}

/* A bit for each general register that the instruction itself may write. */
static inline uint16_t written_registers(const ZydisDecodedInstruction *decoded,
					 const ZydisDecodedOperand *operands)
{
	unsigned written = 0;

	for (const ZydisDecodedOperand *operand = operands;
	     operand < operands + decoded->operand_count; operand++) {
		uint8_t number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
					 ? register_number(operand->reg.value)
					 : NO_REGISTER;

		if (number != NO_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			written |= 1U << number;
	}
	return (uint16_t)written;
}
#endif

#endif
