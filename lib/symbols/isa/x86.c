/* SPDX-License-Identifier: MIT */
/* x86-64 and i386. Lengths, kinds and text all come from Zydis. */
#include <elf.h>
#include <stdio.h>

#include "base/compiler.h"
#include "base/cursor.h"
#include "base/hash.h"
#include "symbols/isa/isa.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#endif

enum {
	LOCK_PREFIX = 0xf0,
	TWO_BYTE_NOP = 0x9066,
	JUMP_THROUGH_SLOT = 0x25ff, /* jmp [rip + 32 bits] */
	USUAL_STUB_SIZE = 16,
	SHORT_STUB_SIZE = 8,
};

/* The short stubs of static programs are a jump and a no-op, and their section does not say so. */
static uint64_t guess_stub_size(struct cursor stub)
{
	bool jumps = cursor_u16(&stub, "opcode") == JUMP_THROUGH_SLOT;

	cursor_u32(&stub, "distance");
	return jumps && cursor_u16(&stub, "filler") == TWO_BYTE_NOP ? SHORT_STUB_SIZE
								    : USUAL_STUB_SIZE;
}

/* Linkers lay stubs out in many ways, but each jumps through its slot. */
static struct stub read_stub(struct pebt_bytes code, uint64_t address, uint64_t entry_size)
{
	struct stub stub = { .size = entry_size
					     ? entry_size
					     : guess_stub_size(cursor_over(code.data, code.size)) };
	struct cursor bytes = cursor_over(code.data, min_u64(code.size, stub.size));

	for (; cursor_left(&bytes) && !stub.slot; cursor_u8(&bytes, "byte")) {
		struct cursor jump = bytes;

		if (cursor_u16(&jump, "opcode") == JUMP_THROUGH_SLOT) {
			int64_t distance = (int32_t)cursor_u32(&jump, "distance");

			stub.slot = address + jump.position + (uint64_t)distance;
		}
	}
	return stub;
}

#ifdef HAVE_ZYDIS
static void find_target(struct instruction *instruction)
{
	size_t size = (size_t)instruction->length - instruction->head_length;
	uint64_t next = instruction_end(instruction);
	uint64_t field = load_le(instruction->bytes + instruction->head_length, size);
	uint64_t distance = size ? sign_extend(field, 8 * size) : 0;

	instruction->target =
		(next + distance) & (instruction->set == &i386_set ? UINT32_MAX : UINT64_MAX);
	/* Code calls the next instruction to learn its own address, and LBR may leave that out. */
	if (instruction->type == BRANCH_CALL)
		instruction->may_fall_through = instruction->target == next;
}

static enum branch_type type_of(const ZydisDecodedInstruction *decoded, bool direct)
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

static ZydisDecoder decoder_for(const struct instruction_set *set)
{
	bool is_64 = set == &x86_64_set;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is_64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 is_64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	return decoder;
}

static bool decode_at(const struct instruction_set *set, const uint8_t *bytes, size_t size,
		      ZydisDecodedInstruction *decoded)
{
	ZydisDecoder decoder = decoder_for(set);

	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, decoded));
}

/* 3DNow! has its opcode last. */
static uint8_t head_length_of(const ZydisDecodedInstruction *decoded)
{
	return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ? 0
	       : decoded->raw.disp.size                              ? decoded->raw.disp.offset
	       : decoded->raw.imm[0].size                            ? decoded->raw.imm[0].offset
								     : decoded->length;
}

static bool decode(struct instruction *instruction, size_t size)
{
	ZydisDecodedInstruction decoded;

	if (!decode_at(instruction->set, instruction->bytes, size, &decoded))
		return false;
	instruction->length = decoded.length;
	instruction->head_length = head_length_of(&decoded);
	instruction->type = type_of(&decoded, decoded.raw.imm[0].is_relative);
	instruction->is_direct = instruction->type && decoded.raw.imm[0].is_relative;
	instruction->may_branch = instruction->type || leaves_program(&decoded);
	instruction->may_fall_through = !instruction->may_branch ||
					instruction->type == BRANCH_CONDITIONAL ||
					decoded.meta.category == ZYDIS_CATEGORY_SYSCALL ||
					decoded.mnemonic == ZYDIS_MNEMONIC_INT;
	instruction->is_nop = decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
	instruction->starts_with_lock = *instruction->bytes == LOCK_PREFIX;
	if (instruction->is_direct)
		find_target(instruction);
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

static uint64_t fingerprint(struct code_walk walk, struct span image)
{
	ZydisDecodedInstruction decoded;
	uint64_t hash = 0;

	for (struct pebt_bytes code = walk.rest;
	     code.size && decode_at(walk.set, code.data, code.size, &decoded);
	     code = code_after(code, decoded.length))
		hash = add_to_fingerprint(hash, &decoded, code.data, image);
	return hash;
}

static struct instruction_text format(const struct instruction *instruction)
{
	static const ZydisFormatterProperty turned_off[] = {
		ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING
	};
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecoder decoder = decoder_for(instruction->set);
	struct instruction_text result = { .text = "" };
	ZydisDecodedInstruction decoded;
	ZydisFormatter formatter;

	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, instruction->bytes, instruction->length,
					       &decoded, operands)))
		return result;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	for (size_t i = 0; i < COUNT_OF(turned_off); i++)
		ZydisFormatterSetProperty(&formatter, turned_off[i], 0);
	ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
					decoded.operand_count_visible, result.text,
					sizeof(result.text), instruction->address, NULL);
	return result;
}

static struct instruction_class classify(const struct instruction *instruction)
{
	ZydisDecodedInstruction decoded = { 0 };
	struct instruction_class class;

	decode_at(instruction->set, instruction->bytes, instruction->length, &decoded);
	snprintf(class.mnemonic, sizeof(class.mnemonic), "%s",
		 ZydisMnemonicGetString(decoded.mnemonic));
	class.category = ZydisCategoryGetString(decoded.meta.category);
	class.extension = ZydisISAExtGetString(decoded.meta.isa_ext);
	return class;
}

#define DECODER                                                                                    \
	.decode = decode, .find_target = find_target, .format = format, .classify = classify,      \
	.fingerprint = fingerprint
#else
#define DECODER .decode = NULL
#endif

const struct instruction_set x86_64_set = {
	.machine = EM_X86_64,
	.architecture = "x86_64",
	.least_length = 1,
	.plt = { .jump_slot = R_X86_64_JUMP_SLOT,
		 .global_data = R_X86_64_GLOB_DAT,
		 .indirect = R_X86_64_IRELATIVE,
		 .read_stub = read_stub },
	DECODER,
};

const struct instruction_set i386_set = {
	.machine = EM_386,
	.architecture = "i686",
	.least_length = 1,
	DECODER,
};
