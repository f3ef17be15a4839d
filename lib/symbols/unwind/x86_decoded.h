/* SPDX-License-Identifier: MIT */
/* An x86-64 instruction with its operands, for those who read frames from code. */
#ifndef SYMBOLS_UNWIND_X86_DECODED_H
#define SYMBOLS_UNWIND_X86_DECODED_H

#include "symbols/elf/elf_file.h"
#include "symbols/isa/x86_registers.h"

#ifdef HAVE_ZYDIS
struct decoded {
	struct instruction summary;
	ZydisDecodedInstruction whole;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool x86_decode(const struct elf_file *file, uint64_t address,
			      struct decoded *decoded)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	decoded->summary = elf_file_instruction(file, address);
	return decoded->summary.length &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, decoded->summary.bytes,
						   decoded->summary.length, &decoded->whole,
						   decoded->operands));
}
#endif

#endif
