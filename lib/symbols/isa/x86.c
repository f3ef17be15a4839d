/* SPDX-License-Identifier: MIT */
#include "symbols/isa/x86.h"

#include <elf.h>

#include "base/compiler.h"
#include "base/hash.h"
#include "base/numbers.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#endif

enum {
	MAX_ALIGNMENT = 64,
	MAX_RUN_LENGTH = 1 << 16,
};

bool x86_decodes(uint32_t machine)
{
	return x86_is_available() && (machine == EM_X86_64 || machine == EM_386);
}

void x86_find_target(uint32_t machine, struct pebt_bytes code, uint64_t address,
		     struct instruction *instruction)
{
	size_t size = (size_t)instruction->length - instruction->head_length;
	uint64_t sign = UINT64_C(1) << 8 * size >> 1, next = address + instruction->length;
	uint64_t distance = (load_le(code.data + instruction->head_length, size) ^ sign) - sign;

	instruction->target = (next + distance) & (machine == EM_X86_64 ? UINT64_MAX : UINT32_MAX);
	/* Code calls the next instruction to learn its own address, and LBR may leave that out. */
	if (instruction->type == BRANCH_CALL)
		instruction->may_fall_through = instruction->target == next;
}

size_t x86_padding(uint32_t machine, struct pebt_bytes code)
{
	struct instruction instruction;
	size_t size = 0;

	while (size < MAX_ALIGNMENT &&
	       x86_decode(machine, code_after(code, size), 0, &instruction) && instruction.is_nop)
		size += instruction.length;
	return size;
}

size_t x86_run_length(uint32_t machine, struct pebt_bytes code)
{
	struct instruction last;
	size_t size = 0;

	while (size < MAX_RUN_LENGTH && x86_decode(machine, code_after(code, size), 0, &last)) {
		size += last.length;
		if (!last.may_fall_through && last.type != BRANCH_CALL &&
		    last.type != BRANCH_INDIRECT_CALL)
			break;
	}
	return size;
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

static ZydisDecoder decoder_for(uint32_t machine)
{
	bool is_64 = machine == EM_X86_64;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is_64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 is_64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	return decoder;
}

static void describe_other(const ZydisDecodedInstruction *decoded, struct instruction *instruction)
{
	instruction->flow = leaves_program(decoded) ? FLOW_SYSTEM : FLOW_NEXT;
	instruction->may_fall_through = instruction->flow == FLOW_NEXT ||
					decoded->meta.category == ZYDIS_CATEGORY_SYSCALL ||
					decoded->mnemonic == ZYDIS_MNEMONIC_INT;
	instruction->is_nop = decoded->mnemonic == ZYDIS_MNEMONIC_NOP;
	instruction->is_syscall = decoded->mnemonic == ZYDIS_MNEMONIC_SYSCALL;
	instruction->moves_flags =
		decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (decoded->opcode | 1) == 0x9d;
}

static void describe_branch(const ZydisDecodedInstruction *decoded, struct instruction *instruction)
{
	instruction->flow = FLOW_BRANCH;
	instruction->is_direct = decoded->raw.imm[0].is_relative;
	instruction->may_fall_through = instruction->type == BRANCH_CONDITIONAL;
	if (instruction->type == BRANCH_CONDITIONAL)
		instruction->condition = condition_of(decoded);
}

/* 3DNow! has its opcode last. */
static uint8_t head_length_of(const ZydisDecodedInstruction *decoded)
{
	return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ? 0
	       : decoded->raw.disp.size                              ? decoded->raw.disp.offset
	       : decoded->raw.imm[0].size                            ? decoded->raw.imm[0].offset
								     : decoded->length;
}

bool x86_decode(uint32_t machine, struct pebt_bytes code, uint64_t address,
		struct instruction *instruction)
{
	ZydisDecoder decoder = decoder_for(machine);
	ZydisDecodedInstruction decoded;

	if (!code.size || !x86_decodes(machine) ||
	    ZYAN_FAILED(
		    ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, &decoded)))
		return false;
	*instruction =
		(struct instruction){ .length = decoded.length,
				      .head_length = head_length_of(&decoded),
				      .type = classify(&decoded, decoded.raw.imm[0].is_relative),
				      .condition = -1 };
	if (instruction->type)
		describe_branch(&decoded, instruction);
	else
		describe_other(&decoded, instruction);
	if (instruction->is_direct)
		x86_find_target(machine, code, address, instruction);
	return true;
}

static uint64_t add_number(uint64_t hash, uint64_t number, struct span image)
{
	return span_holds(image, number) ? hash : hash_word(hash, number);
}

static uint64_t add_to_fingerprint(uint64_t hash, const ZydisDecodedInstruction *decoded,
				   const uint8_t *bytes, struct span image)
{
	/* Padding and the length of a branch depend on where the code lies. */
	if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP)
		return hash;
	if (decoded->raw.imm[0].is_relative)
		return hash_word(hash, decoded->mnemonic);
	hash = hash_bytes(hash, bytes, head_length_of(decoded));
	if (!(decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE))
		hash = add_number(hash, (uint64_t)decoded->raw.disp.value, image);
	return add_number(hash, decoded->raw.imm[0].value.u, image);
}

uint64_t x86_fingerprint(uint32_t machine, struct pebt_bytes code, struct span image)
{
	ZydisDecoder decoder = decoder_for(machine);
	ZydisDecodedInstruction decoded;
	uint64_t hash = 0;

	while (code.size && x86_decodes(machine) &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size,
							  &decoded))) {
		hash = add_to_fingerprint(hash, &decoded, code.data, image);
		code = code_after(code, decoded.length);
	}
	return hash;
}

struct instruction_text x86_format(uint32_t machine, struct pebt_bytes code, uint64_t address)
{
	static const ZydisFormatterProperty turned_off[] = {
		ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING
	};
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecoder decoder = decoder_for(machine);
	struct instruction_text result = { .text = "" };
	ZydisDecodedInstruction decoded;
	ZydisFormatter formatter;

	if (!x86_decodes(machine) ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &decoded, operands)))
		return result;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	for (size_t i = 0; i < COUNT_OF(turned_off); i++)
		ZydisFormatterSetProperty(&formatter, turned_off[i], 0);
	ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
					decoded.operand_count_visible, result.text,
					sizeof(result.text), address, NULL);
	return result;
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

uint64_t x86_fingerprint(uint32_t machine, struct pebt_bytes code, struct span image)
{
	(void)machine, (void)code, (void)image;
	return 0;
}

struct instruction_text x86_format(uint32_t machine, struct pebt_bytes code, uint64_t address)
{
	(void)machine, (void)code, (void)address;
	return (struct instruction_text){ "" };
}

#endif
