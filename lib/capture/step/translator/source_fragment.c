/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/source_fragment.h"

#include <Zydis/Zydis.h>

#include "base/cursor.h"
#include "base/numbers.h"
#include "symbols/isa/isa.h"

enum {
	/* A fragment usually ends at these limits; a restartable sequence may take it further. */
	USUAL_INSTRUCTIONS = 48,
	USUAL_SIZE = 256,

	DESCRIPTOR_SIZE = 32, /* of a restartable sequence, and its alignment */
	MAX_SEQUENCE_LEAD = 64,

	FLAGS_WINDOW = 96,
	FLAGS_JUMPS = 3,
	ARITHMETIC_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF |
			   ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF,
};

struct decoding {
	ZydisDecoder decoder;
	ZydisDecoderContext context;
	ZydisDecodedInstruction decoded;
	ZyanStatus status;
};

static void start_decoding(struct decoding *at)
{
	ZydisDecoderInit(&at->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
}

static bool decode(struct decoding *at, const uint8_t *bytes, size_t size)
{
	at->status = ZydisDecoderDecodeInstruction(&at->decoder, &at->context, bytes, size,
						   &at->decoded);
	return ZYAN_SUCCESS(at->status);
}

static uint64_t target_of(const ZydisDecodedInstruction *decoded, uint64_t pc)
{
	return pc + decoded->length + (uint64_t)decoded->raw.imm[0].value.s;
}

static bool uses_gs(const ZydisDecodedInstruction *decoded)
{
	enum {
		MOVE_TO_SEGMENT = 0x8e,
		POP_GS = 0xa9,
		GS_NUMBER = 5
	};
	bool is_escaped = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F;

	return (decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS &&
		decoded->mnemonic != ZYDIS_MNEMONIC_NOP) ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_RDGSBASE ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_WRGSBASE ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_LGS ||
	       (decoded->mnemonic == ZYDIS_MNEMONIC_POP && is_escaped &&
		decoded->opcode == POP_GS) ||
	       (decoded->mnemonic == ZYDIS_MNEMONIC_MOV && decoded->opcode == MOVE_TO_SEGMENT &&
		decoded->raw.modrm.reg == GS_NUMBER);
}

/* Far branches, transactions, and 32-bit system calls would all take control out of the cache. */
static enum loss refusal_of(const ZydisDecodedInstruction *decoded,
			    const struct source_instruction *instruction)
{
	enum {
		SYSCALL_VECTOR = 0x80
	};

	if (uses_gs(decoded))
		return LOSS_GS;
	if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_XBEGIN ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_SYSENTER ||
	    (decoded->mnemonic == ZYDIS_MNEMONIC_INT &&
	     decoded->raw.imm[0].value.u == SYSCALL_VECTOR) ||
	    (!instruction->type &&
	     (decoded->meta.category == ZYDIS_CATEGORY_RET || decoded->raw.imm[0].is_relative)) ||
	    (instruction->is_relative && instruction->has_address_size))
		return LOSS_INSTRUCTION;
	return LOSS_NONE;
}

/*
 * Finds the bits that extend an operand's base and index register numbers. All prefixes but REX
 * store them inverted.
 */
static void find_extensions(const ZydisDecodedInstruction *decoded, bool *base, bool *index)
{
	switch (decoded->encoding) {
	case ZYDIS_INSTRUCTION_ENCODING_VEX:
		*base = !decoded->raw.vex.B, *index = !decoded->raw.vex.X;
		break;
	case ZYDIS_INSTRUCTION_ENCODING_XOP:
		*base = !decoded->raw.xop.B, *index = !decoded->raw.xop.X;
		break;
	case ZYDIS_INSTRUCTION_ENCODING_EVEX:
		*base = !decoded->raw.evex.B, *index = !decoded->raw.evex.X;
		break;
	default:
		*base = decoded->raw.rex.B, *index = decoded->raw.rex.X;
	}
}

/*
 * No instruction uses RSI, RDI or RBP implicitly along with a ModRM operand, or names three
 * registers.
 */
static uint8_t unused_base(const ZydisDecodedInstruction *decoded, bool is_extended)
{
	static const uint8_t candidates[] = { RSI, RDI, RBP };
	unsigned second =
		decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX   ? ~decoded->raw.vex.vvvv & 7U
		: decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_XOP ? ~decoded->raw.xop.vvvv & 7U
								      : RAX;
	const uint8_t *choice = candidates;

	while (*choice == decoded->raw.modrm.reg || *choice == second)
		choice++;
	return (uint8_t)(*choice + (is_extended ? R8 : 0));
}

static void describe_operand(const ZydisDecodedInstruction *decoded, uint64_t pc,
			     struct source_instruction *instruction)
{
	bool has_base_bit, has_index_bit;

	instruction->modrm_at = decoded->raw.modrm.offset;
	instruction->is_relative = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
				   decoded->raw.modrm.mod == 0 && decoded->raw.modrm.rm == RBP;
	if (!instruction->is_relative)
		return;
	find_extensions(decoded, &has_base_bit, &has_index_bit);
	instruction->target = pc + decoded->length + (uint64_t)decoded->raw.disp.value;
	instruction->can_be_absolute = !has_index_bit && decoded->length < MAX_INSTRUCTION_LENGTH;
	instruction->operation = OPERATION_RELATIVE;
	instruction->reg = unused_base(decoded, has_base_bit);
	if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA && decoded->operand_width == 64) {
		instruction->operation = OPERATION_ADDRESS;
		instruction->reg =
			(uint8_t)(decoded->raw.modrm.reg + (decoded->raw.rex.R ? R8 : 0));
	}
}

/* Whether some field has a register's number. Decoding the operands is slow, and this is not. */
static bool may_name(const ZydisDecodedInstruction *decoded, unsigned reg)
{
	bool is_legacy = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
	bool has_modrm = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM,
	     has_sib = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB;
	unsigned base = has_sib     ? decoded->raw.sib.base
			: has_modrm ? decoded->raw.modrm.rm
				    : decoded->opcode % 8U;

	if (!is_legacy)
		return reg != RSP;
	return base + R8 * decoded->raw.rex.B == reg ||
	       (has_modrm && decoded->raw.modrm.reg + R8 * (unsigned)decoded->raw.rex.R == reg) ||
	       (has_sib && decoded->raw.sib.index + R8 * (unsigned)decoded->raw.rex.X == reg);
}

static bool is_part_of(ZydisRegister part, ZydisRegister whole)
{
	return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part) == whole;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister reg)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_part_of(operand->reg.value, reg);
}

/* Compilers move RSP within a frame by way of itself or RBP. */
static bool loads_rsp(ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands)
{
	const ZydisDecodedOperand *source = &operands[1];

	if (mnemonic == ZYDIS_MNEMONIC_XCHG && is_register(source, ZYDIS_REGISTER_RSP))
		return true;
	if (!is_register(&operands[0], ZYDIS_REGISTER_RSP))
		return false;
	return mnemonic == ZYDIS_MNEMONIC_LEA ? source->mem.base != ZYDIS_REGISTER_RSP &&
							source->mem.base != ZYDIS_REGISTER_RBP
					      : !is_register(source, ZYDIS_REGISTER_RBP);
}

static void describe_registers(const struct decoding *at, struct source_instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &at->decoded;
	ZydisMnemonic mnemonic = decoded->mnemonic;
	bool may_load_rsp = (mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_LEA ||
			     mnemonic == ZYDIS_MNEMONIC_XCHG || mnemonic == ZYDIS_MNEMONIC_POP) &&
			    may_name(decoded, RSP);
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT_VISIBLE] = { 0 };

	instruction->uses_r11 = mnemonic == ZYDIS_MNEMONIC_SYSCALL;
	if (!decoded->operand_count_visible || (!may_load_rsp && !may_name(decoded, R11)))
		return;
	ZydisDecoderDecodeOperands(&at->decoder, &at->context, decoded, operands,
				   decoded->operand_count_visible);
	instruction->loads_rsp = may_load_rsp && loads_rsp(mnemonic, operands);
	for (const ZydisDecodedOperand *operand = operands;
	     operand < operands + decoded->operand_count_visible; operand++)
		instruction->uses_r11 |=
			operand->type == ZYDIS_OPERAND_TYPE_MEMORY
				? is_part_of(operand->mem.base, ZYDIS_REGISTER_R11) ||
					  is_part_of(operand->mem.index, ZYDIS_REGISTER_R11)
				: is_register(operand, ZYDIS_REGISTER_R11);
}

static struct instruction_work describe_work(const struct decoding *at,
					     const struct code_reader *reader, uint64_t pc)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

	if (!reader->needs_operands && !work_depends_on_operands(&at->decoded))
		return instruction_work_of(&at->decoded, NULL, pc);
	operands->type = ZYDIS_OPERAND_TYPE_UNUSED;
	ZydisDecoderDecodeOperands(&at->decoder, &at->context, &at->decoded, operands,
				   at->decoded.operand_count);
	return instruction_work_of(&at->decoded, operands, pc);
}

/* Four rotations of RDI that undo each other, and then an exchange of RBX with itself. */
static bool ends_client_request(const struct code_reader *reader, const uint8_t *bytes,
				size_t length, uint64_t pc)
{
	static const char rotations[] =
		"\x48\xc1\xc7\x03\x48\xc1\xc7\x0d\x48\xc1\xc7\x3d\x48\xc1\xc7\x33",
			  exchange[] = "\x48\x87\xdb";
	char before[sizeof(rotations) - 1];

	return length == sizeof(exchange) - 1 && memcmp(bytes, exchange, length) == 0 &&
	       code_reader_read(reader, pc - sizeof(before), before, sizeof(before)) ==
		       sizeof(before) &&
	       memcmp(before, rotations, sizeof(before)) == 0;
}

static enum branch_type type_of(const ZydisDecodedInstruction *decoded)
{
	bool is_direct = decoded->raw.imm[0].is_relative;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return is_direct ? BRANCH_JUMP : BRANCH_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return is_direct ? BRANCH_CALL : BRANCH_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return BRANCH_RETURN;
	default:
		return decoded->meta.category == ZYDIS_CATEGORY_COND_BR && is_direct
			       ? BRANCH_CONDITIONAL
			       : BRANCH_UNKNOWN;
	}
}

static struct source_instruction describe(const ZydisDecodedInstruction *decoded,
					  const uint8_t *bytes, uint64_t pc)
{
	struct source_instruction instruction = {
		.type = type_of(decoded),
		.length = decoded->length,
		.opcode_at = decoded->raw.prefix_count,
		.rex = decoded->attributes & ZYDIS_ATTRIB_HAS_REX ? bytes[decoded->raw.rex.offset]
								  : 0,
		.has_fs = decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS,
		.has_address_size = decoded->address_width != 64,
	};

	describe_operand(decoded, pc, &instruction);
	if (instruction.type == BRANCH_RETURN)
		instruction.target = decoded->raw.imm[0].value.u;
	else if (decoded->raw.imm[0].is_relative)
		instruction.target = target_of(decoded, pc);
	if (instruction.type)
		instruction.operation = OPERATION_BRANCH;
	else if (decoded->mnemonic == ZYDIS_MNEMONIC_SYSCALL)
		instruction.operation = OPERATION_SYSCALL;
	else if (decoded->mnemonic == ZYDIS_MNEMONIC_CPUID)
		instruction.operation = OPERATION_CPUID;
	return instruction;
}

/*
 * A restartable sequence begins by taking the address of its descriptor, a struct rseq_cs, to give
 * to the kernel.
 */
static bool find_sequence(const struct code_reader *reader, uint64_t descriptor, uint64_t pc,
			  struct sequence *sequence)
{
	uint8_t bytes[DESCRIPTOR_SIZE];
	struct cursor fields = cursor_over(
		bytes, descriptor % DESCRIPTOR_SIZE
			       ? 0
			       : code_reader_read(reader, descriptor, bytes, sizeof(bytes)));
	uint32_t version = cursor_u32(&fields, "version");
	struct sequence found = { .flags = cursor_u32(&fields, "flags") };

	found.span.address = cursor_u64(&fields, "start");
	found.span.size = cursor_u64(&fields, "length");
	found.abort = cursor_u64(&fields, "abort");
	if (!cursor_ok(&fields) || version || found.span.address - pc > MAX_SEQUENCE_LEAD ||
	    !span_holds(reader->mapping, span_end(found.span)) ||
	    !code_reader_read(reader, found.abort - sizeof(found.signature), &found.signature,
			      sizeof(found.signature)))
		return false;
	*sequence = found;
	return true;
}

/*
 * Code at a fixed address may have the descriptor's address as a constant. The runtime notices any
 * other way to it, but only once the sequence has run.
 */
static bool stores_descriptor(const ZydisDecodedInstruction *decoded,
			      const struct code_reader *reader, uint64_t pc)
{
	uint64_t constant = decoded->raw.imm[0].value.u;

	return decoded->mnemonic == ZYDIS_MNEMONIC_MOV && constant >= reader->mapping.address &&
	       find_sequence(reader, constant, pc, &(struct sequence){ 0 });
}

/*
 * Branches out of the sequence are harmless. One within it would continue in another fragment,
 * which the kernel does not guard.
 */
static bool holds_sequence(const struct source_fragment *source)
{
	struct span span = source->sequence.span;

	for (size_t i = 0; i < source->count; i++) {
		const struct source_instruction *instruction = &source->instructions[i];

		if (instruction->type == BRANCH_CONDITIONAL &&
		    span_holds(span, instruction->target))
			return false;
	}
	return source->pc + source->size >= span_end(span);
}

/* Cuts the fragment before the instruction that takes the address of the sequence's descriptor. */
static void refuse_sequence(struct source_fragment *source)
{
	while (source->instructions[--source->count].operation != OPERATION_SEQUENCE)
		continue;
	source->size = source->instructions[source->count].offset;
	source->sequence = (struct sequence){ 0 };
	source->refusal = LOSS_RESTARTABLE_SEQUENCE;
}

/*
 * A fragment ends at a trap, since what follows may not be code. In code that may change, it also
 * ends at CPUID or a store that could modify what follows. A gather ends it since its probe is
 * long.
 */
static bool ends_fragment(const ZydisDecodedInstruction *decoded,
			  const struct source_instruction *instruction,
			  const struct code_reader *reader, uint64_t pc)
{
	if (reader->may_change && (instruction->operation == OPERATION_CPUID ||
				   (instruction->operation == OPERATION_RELATIVE &&
				    instruction->target - pc < MAX_SOURCE_SIZE)))
		return true;
	return instruction->operation == OPERATION_SYSCALL || instruction->work.lanes.count ||
	       decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_UD1 ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_HLT;
}

static bool has_room(const struct source_fragment *source, const struct code_reader *reader)
{
	uint64_t pc = source->pc + source->size;

	if (!span_holds(reader->mapping, pc))
		return false;
	if (pc < span_end(source->sequence.span))
		return source->count < MAX_SOURCE_INSTRUCTIONS &&
		       source->size + MAX_INSTRUCTION_LENGTH <= MAX_SOURCE_SIZE;
	return !source->sequence.span.size && source->count < USUAL_INSTRUCTIONS &&
	       source->size < USUAL_SIZE && pc < reader->function_end;
}

/* Returns false if the fragment ends with this instruction, or before it. */
static bool add_instruction(struct source_fragment *source, const struct code_reader *reader,
			    struct decoding *at, size_t available)
{
	const uint8_t *bytes = source->bytes + source->size;
	uint64_t pc = source->pc + source->size;
	struct source_instruction instruction;

	if (!decode(at, bytes, available - source->size)) {
		/* It may be data that never runs, or code that is still to be written. */
		if (!source->count)
			source->refusal = at->status == ZYDIS_STATUS_NO_MORE_DATA
						  ? LOSS_UNREADABLE_CODE
						  : LOSS_UNKNOWN_INSTRUCTION;
		return false;
	}
	instruction = describe(&at->decoded, bytes, pc);
	source->refusal = stores_descriptor(&at->decoded, reader, pc)
				  ? LOSS_RESTARTABLE_SEQUENCE
				  : refusal_of(&at->decoded, &instruction);
	if (source->refusal)
		return false;
	if (instruction.operation == OPERATION_ADDRESS && !source->sequence.span.size &&
	    find_sequence(reader, instruction.target, pc, &source->sequence))
		instruction.operation = OPERATION_SEQUENCE;
	if (ends_client_request(reader, bytes, instruction.length, pc))
		instruction.operation = OPERATION_CLIENT_REQUEST;
	describe_registers(at, &instruction);
	if (reader->needs_work)
		instruction.work = describe_work(at, reader, pc);
	instruction.offset = source->size;
	source->instructions[source->count++] = instruction;
	source->size += instruction.length;
	source->goes_on = !instruction.type || instruction.type == BRANCH_CONDITIONAL;
	return source->goes_on && !ends_fragment(&at->decoded, &instruction, reader, pc);
}

void source_fragment_read(struct source_fragment *source, const struct code_reader *reader,
			  uint64_t pc)
{
	size_t available = code_reader_read(reader, pc, source->bytes,
					    min_u64(sizeof(source->bytes), reader->end - pc));
	struct decoding at;

	source->pc = pc;
	source->way = 0;
	source->checks_itself = reader->may_change;
	source->is_near = reader->is_near;
	source->hook = 0;
	source->size = 0;
	source->count = 0;
	source->goes_on = source->needs_flags = true;
	source->refusal = LOSS_NONE;
	source->sequence = (struct sequence){ 0 };
	start_decoding(&at);
	while (has_room(source, reader) && add_instruction(source, reader, &at, available))
		continue;
	if (source->sequence.span.size && !holds_sequence(source))
		refuse_sequence(source);
}

uint64_t source_fragment_breakpoint(const struct source_fragment *source)
{
	enum {
		INT3 = 0xcc
	};
	uint16_t last = source->count ? source->instructions[source->count - 1].offset : 0;

	return source->count && source->bytes[last] == INT3 ? source->pc + last : 0;
}

void source_fragment_refuse_last(struct source_fragment *source, enum loss loss)
{
	source->size = source->instructions[--source->count].offset;
	source->refusal = loss;
}

/* A shift or a repeated comparison leaves the flags alone if its count is 0. */
static uint32_t flags_set_by(const ZydisDecodedInstruction *decoded)
{
	const ZydisAccessedFlags *flags = decoded->cpu_flags;
	ZydisInstructionCategory category = decoded->meta.category;

	if (category != ZYDIS_CATEGORY_BINARY && category != ZYDIS_CATEGORY_LOGICAL)
		return 0;
	return flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
}

/*
 * Follows the code as far as its first branch, and removes the flags that it sets from `unset`.
 * Returns that branch's target if it is direct and unconditional, and no flag in `unset` was read;
 * else 0.
 */
static uint64_t follow_flags(const uint8_t *bytes, size_t size, uint64_t pc, uint32_t *unset)
{
	struct decoding at;

	start_decoding(&at);
	for (size_t done = 0; *unset && decode(&at, bytes + done, size - done);
	     done += at.decoded.length) {
		enum branch_type type = type_of(&at.decoded);
		ZydisInstructionCategory category = at.decoded.meta.category;

		if (type == BRANCH_JUMP || type == BRANCH_CALL)
			return target_of(&at.decoded, pc + done);
		if (type || at.decoded.cpu_flags->tested & *unset ||
		    category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_INTERRUPT ||
		    at.decoded.mnemonic == ZYDIS_MNEMONIC_UD2)
			break;
		*unset &= ~flags_set_by(&at.decoded);
	}
	return 0;
}

bool source_fragment_needs_flags(const struct source_fragment *source,
				 const struct code_reader *reader)
{
	uint32_t unset = ARITHMETIC_FLAGS;
	uint64_t pc = follow_flags(source->bytes, source->size, source->pc, &unset);
	uint8_t bytes[FLAGS_WINDOW];

	/* Generated code is written anew in parts, so only the fragment's own says anything. */
	for (int jumps = 0; reader->pages && jumps < FLAGS_JUMPS && span_holds(reader->mapping, pc);
	     jumps++)
		pc = follow_flags(bytes, code_reader_read(reader, pc, bytes, sizeof(bytes)), pc,
				  &unset);
	return unset;
}
