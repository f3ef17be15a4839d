/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/instruction_work.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "base/numbers.h"

enum {
	ANY_REPEAT = ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE,
};

static enum work work_of_arithmetic(const ZydisDecodedInstruction *decoded,
				    const ZydisDecodedOperand *operands)
{
	ZydisInstructionCategory category = decoded->meta.category;
	bool is_x87 = decoded->meta.isa_ext == ZYDIS_ISA_EXT_X87, is_vector = false,
	     is_float = false;
	const char *name;

	for (size_t i = 0; operands && i < decoded->operand_count_visible; i++) {
		ZydisRegisterClass class = operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER
						   ? ZydisRegisterGetClass(operands[i].reg.value)
						   : ZYDIS_REGCLASS_INVALID;

		is_vector |= class >= ZYDIS_REGCLASS_MMX && class <= ZYDIS_REGCLASS_ZMM;
		is_float |= operands[i].element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
			    operands[i].element_type == ZYDIS_ELEMENT_TYPE_FLOAT64;
	}
	if (!is_vector && !is_x87)
		return WORK_SIMPLE;
	/* These come in too many forms to list. */
	name = ZydisMnemonicGetString(decoded->mnemonic);
	if (strstr(name, "div") || (strstr(name, "sqrt") && !strstr(name, "rsqrt")))
		return WORK_FLOAT_DIVIDE;
	if (is_x87)
		return WORK_X87;
	return is_float && category != ZYDIS_CATEGORY_DATAXFER &&
			       category != ZYDIS_CATEGORY_LOGICAL_FP
		       ? WORK_FLOAT
		       : WORK_VECTOR;
}

static enum work work_of_category(const ZydisDecodedInstruction *decoded,
				  const ZydisDecodedOperand *operands)
{
	bool is_direct = decoded->raw.imm[0].is_relative;

	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		return WORK_PADDING;
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return is_direct ? WORK_BRANCH : WORK_INDIRECT_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return is_direct ? WORK_CALL : WORK_INDIRECT_CALL;
	case ZYDIS_CATEGORY_RET:
		return WORK_CALL;
	case ZYDIS_CATEGORY_STRINGOP:
		return decoded->attributes & ANY_REPEAT ? WORK_STRING : WORK_SIMPLE;
	case ZYDIS_CATEGORY_XSAVE:
	case ZYDIS_CATEGORY_XSAVEOPT:
	case ZYDIS_CATEGORY_RDRAND:
	case ZYDIS_CATEGORY_RDSEED:
		return WORK_SERIALISING;
	default:
		return work_of_arithmetic(decoded, operands);
	}
}

static enum work work_of(const ZydisDecodedInstruction *decoded,
			 const ZydisDecodedOperand *operands)
{
	if (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK)
		return WORK_ATOMIC;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_XCHG:
		return operands && operands->type == ZYDIS_OPERAND_TYPE_MEMORY ? WORK_ATOMIC
									       : WORK_SIMPLE;
	case ZYDIS_MNEMONIC_MFENCE:
		return WORK_ATOMIC;
	case ZYDIS_MNEMONIC_MUL:
	case ZYDIS_MNEMONIC_IMUL:
	case ZYDIS_MNEMONIC_MULX:
	case ZYDIS_MNEMONIC_CRC32:
		return WORK_MULTIPLY;
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
		return WORK_DIVIDE;
	case ZYDIS_MNEMONIC_CPUID:
	case ZYDIS_MNEMONIC_RDTSC:
	case ZYDIS_MNEMONIC_RDTSCP:
	case ZYDIS_MNEMONIC_LFENCE:
	case ZYDIS_MNEMONIC_PAUSE:
		return WORK_SERIALISING;
	default:
		return work_of_category(decoded, operands);
	}
}

static uint8_t number_of(ZydisRegister reg)
{
	ZydisRegisterClass class = ZydisRegisterGetClass(reg);

	if (class >= ZYDIS_REGCLASS_GPR8 && class <= ZYDIS_REGCLASS_GPR64)
		reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
	return reg && class != ZYDIS_REGCLASS_IP ? (uint8_t)ZydisRegisterGetId(reg) : NO_BASE;
}

static uint8_t logarithm_of_size(uint32_t bits)
{
	return (uint8_t)(63 - __builtin_clzll(min_u64(bits / 8, CACHE_LINE) | 1));
}

/* Those are as many as its indices or as its elements, whichever are fewer. */
static struct gather_lanes lanes_of(const ZydisDecodedInstruction *decoded,
				    const ZydisDecodedOperand *operands,
				    const ZydisDecodedOperand *memory)
{
	bool has_opmask = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
	/* Each opcode for 64-bit indices is the one after that for 32-bit ones. */
	uint8_t index_size = decoded->opcode & 1 ? 8 : 4;
	uint64_t indices = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, memory->mem.index) /
			   8U / index_size;

	return (struct gather_lanes){
		.count = (uint8_t)min_u64(indices, decoded->avx.vector_length / memory->size),
		.index_size = index_size,
		.mask = number_of(has_opmask ? decoded->avx.mask.reg : operands[2].reg.value),
		.has_opmask = has_opmask
	};
}

static struct accessed_operand describe(const ZydisDecodedInstruction *decoded,
					const ZydisDecodedOperand *operand, uint64_t pc)
{
	bool is_loaded = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	struct accessed_operand memory = { .displacement = (uint64_t)operand->mem.disp.value,
					   .base = number_of(operand->mem.base),
					   .index = number_of(operand->mem.index),
					   .scale = operand->mem.index ? operand->mem.scale : 0,
					   .size_bits = logarithm_of_size(operand->size),
					   .use = is_loaded ? ACCESS_LOAD : ACCESS_STORE };

	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		memory.displacement += pc + decoded->length;
	/* Zydis gives the slot of a push as the stack pointer is after it. */
	if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && memory.base == RSP &&
	    !is_loaded)
		memory.displacement = -(uint64_t)(operand->size / 8);
	if (decoded->meta.category == ZYDIS_CATEGORY_PREFETCH) {
		memory.use = ACCESS_PREFETCH;
		memory.size_bits = 0;
	}
	return memory;
}

static void add_operand(struct instruction_work *work, const ZydisDecodedInstruction *decoded,
			const ZydisDecodedOperand *operand, uint64_t pc)
{
	struct accessed_operand memory = describe(decoded, operand, pc);

	if (is_repeated_string(work)) {
		work->element_bits = memory.size_bits;
		memory.size_bits = memory.use == ACCESS_STORE;
		memory.use = ACCESS_STRING;
	}
	/* The base of FS is not known. Thread-local data is small, and nearly always cached. */
	if (operand->mem.segment != ZYDIS_REGISTER_FS && decoded->address_width == 64 &&
	    work->operand_count < MAX_MEMORY_OPERANDS)
		work->operands[work->operand_count++] = memory;
}

bool work_depends_on_operands(const ZydisDecodedInstruction *decoded)
{
	return (decoded->meta.isa_ext != ZYDIS_ISA_EXT_BASE &&
		decoded->meta.isa_ext != ZYDIS_ISA_EXT_LONGMODE) ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_XCHG || decoded->attributes & ANY_REPEAT;
}

struct instruction_work instruction_work_of(const ZydisDecodedInstruction *decoded,
					    const ZydisDecodedOperand *operands, uint64_t pc)
{
	enum work kind = work_of(decoded, operands);
	struct instruction_work work = { .kind = (uint8_t)kind,
					 .compares_string = kind == WORK_STRING &&
							    decoded->cpu_flags->modified };

	for (const ZydisDecodedOperand *operand = operands;
	     operands && kind != WORK_PADDING && operand < operands + decoded->operand_count;
	     operand++) {
		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;
		if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB && operand->size) {
			work.kind = WORK_GATHER;
			work.lanes = lanes_of(decoded, operands, operand);
		}
		if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM || work.lanes.count)
			add_operand(&work, decoded, operand, pc);
	}
	return work;
}
