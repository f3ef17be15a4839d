/* SPDX-License-Identifier: MIT */
#include "object/x86.h"

#include <elf.h>

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#endif

bool x86_decodes(uint32_t machine)
{
	return x86_is_available() && (machine == EM_X86_64 || machine == EM_386);
}

#ifdef HAVE_ZYDIS

bool x86_is_available(void)
{
	return true;
}

static enum branch_type classify(const ZydisDecodedInstruction *decoded, bool direct)
{
	if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return BRANCH_UNKNOWN;
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return direct ? BRANCH_CONDITIONAL : BRANCH_UNKNOWN;
	case ZYDIS_CATEGORY_UNCOND_BR:
		if (decoded->mnemonic != ZYDIS_MNEMONIC_JMP)
			return BRANCH_UNKNOWN;
		return direct ? BRANCH_JUMP : BRANCH_INDIRECT_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return direct ? BRANCH_CALL : BRANCH_INDIRECT_CALL;
	case ZYDIS_CATEGORY_RET:
		return decoded->mnemonic == ZYDIS_MNEMONIC_RET ? BRANCH_RETURN : BRANCH_UNKNOWN;
	default:
		return BRANCH_UNKNOWN;
	}
}

static bool leaves_program(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_SYSRET:
	case ZYDIS_CATEGORY_INTERRUPT:
	case ZYDIS_CATEGORY_RET:
		return true;
	default:
		return decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
		       decoded->mnemonic == ZYDIS_MNEMONIC_UD0 ||
		       decoded->mnemonic == ZYDIS_MNEMONIC_UD1 ||
		       decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ||
		       decoded->mnemonic == ZYDIS_MNEMONIC_HLT;
	}
}

static int condition_of(const ZydisDecodedInstruction *decoded)
{
	unsigned row = decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x70 : 0x80;

	return (decoded->opcode & 0xf0U) == row ? decoded->opcode & 0xf : -1;
}

bool x86_decode(uint32_t machine, struct pebt_bytes code, uint64_t address,
		struct instruction *instruction)
{
	bool is_64 = machine == EM_X86_64;
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is_64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 is_64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	if (!x86_decodes(machine) || ZYAN_FAILED(ZydisDecoderDecodeInstruction(
					     &decoder, NULL, code.data, code.size, &decoded)))
		return false;
	*instruction =
		(struct instruction){ .length = decoded.length,
				      .type = classify(&decoded, decoded.raw.imm[0].is_relative),
				      .condition = -1 };
	if (!instruction->type) {
		instruction->flow = leaves_program(&decoded) ? FLOW_SYSTEM : FLOW_NEXT;
		instruction->is_syscall = decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL;
		instruction->moves_flags = decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
					   (decoded.opcode | 1) == 0x9d;
		return true;
	}
	instruction->flow = FLOW_BRANCH;
	instruction->is_direct = decoded.raw.imm[0].is_relative;
	if (instruction->is_direct)
		instruction->target =
			(address + decoded.length + (uint64_t)decoded.raw.imm[0].value.s) &
			(is_64 ? UINT64_MAX : UINT32_MAX);
	if (instruction->type == BRANCH_CONDITIONAL)
		instruction->condition = condition_of(&decoded);
	return true;
}

#else

bool x86_is_available(void)
{
	return false;
}

bool x86_decode(uint32_t machine, struct pebt_bytes code, uint64_t address,
		struct instruction *instruction)
{
	(void)machine, (void)code, (void)address, (void)instruction;
	return false;
}

#endif
