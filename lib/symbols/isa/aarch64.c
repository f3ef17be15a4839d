/* SPDX-License-Identifier: MIT */
/*
 * AArch64. Every instruction is one 32-bit word, so a few masks tell all that the analyses need.
 * They follow the "A64 instruction set encoding" chapter of Arm's architecture manual.
 */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/compiler.h"
#include "base/hash.h"
#include "symbols/isa/isa.h"

enum {
	WORD_SIZE = 4,
	PAGE_BITS = 12,
	REGISTER_BITS = 5,
};

#define NOP 0xd503201fU

struct pattern {
	uint32_t mask, value;
};

struct field {
	uint8_t shift, width;
};

struct branch_form {
	struct pattern pattern;
	const char *category;
	enum branch_type type;
	struct field distance; /* in words; an indirect branch has none */
	bool falls_through;
};

/* In both tables, the first row that matches holds. */
static const struct branch_form branch_forms[] = {
	/* B, BL, and B.AL, which is always taken */
	{ { 0xfc000000, 0x14000000 }, "UNCOND_BR", BRANCH_JUMP, { 0, 26 } },
	{ { 0xfc000000, 0x94000000 }, "CALL", BRANCH_CALL, { 0, 26 } },
	{ { 0xff00000e, 0x5400000e }, "UNCOND_BR", BRANCH_JUMP, { 5, 19 } },
	/* B.cond; CBZ and CBNZ; TBZ and TBNZ; CBcc */
	{ { 0xff000000, 0x54000000 }, "COND_BR", BRANCH_CONDITIONAL, { 5, 19 }, true },
	{ { 0x7e000000, 0x34000000 }, "COND_BR", BRANCH_CONDITIONAL, { 5, 19 }, true },
	{ { 0x7e000000, 0x36000000 }, "COND_BR", BRANCH_CONDITIONAL, { 5, 14 }, true },
	{ { 0x7e000000, 0x74000000 }, "COND_BR", BRANCH_CONDITIONAL, { 5, 9 }, true },
	/* BR, BLR and RET, with or without pointer authentication; RETAASPPC and RETABSPPC */
	{ { 0xfefff000, 0xd61f0000 }, "UNCOND_BR", BRANCH_INDIRECT_JUMP },
	{ { 0xfefff000, 0xd63f0000 }, "CALL", BRANCH_INDIRECT_CALL },
	{ { 0xfffff000, 0xd65f0000 }, "RET", BRANCH_RETURN },
	{ { 0xffc0001f, 0x5500001f }, "RET", BRANCH_RETURN },
	/* ERET and DRPS; SVC, HVC and SMC; BRK and HLT; UDF */
	{ { 0xffdff000, 0xd69f0000 }, "SYSRET" },
	{ { 0xffe0001c, 0xd4000000 }, "SYSCALL", .falls_through = true },
	{ { 0xff000000, 0xd4000000 }, "INTERRUPT" },
	{ { 0xffff0000, 0x00000000 }, "INTERRUPT" },
};

/* The manual's main groups, each after its exceptions. A word in none of them is no instruction. */
static const struct group {
	struct pattern pattern;
	const char *category, *extension;
} groups[] = {
	{ { 0xffffffff, NOP }, "NOP", "BASE" },
	{ { 0x1c000000, 0x14000000 }, "SYSTEM", "BASE" },
	{ { 0x1c000000, 0x10000000 }, "INTEGER", "BASE" }, /* with an immediate */
	{ { 0x0e000000, 0x0a000000 }, "INTEGER", "BASE" },
	{ { 0x3f20fc00, 0x3820c000 }, "LOAD_STORE", "BASE" }, /* LDAPR */
	{ { 0x3f200c00, 0x38200000 }, "ATOMIC", "LSE" },      /* LDADD, SWP and their like */
	{ { 0x3fa00000, 0x08a00000 }, "ATOMIC", "LSE" },      /* CAS */
	{ { 0xbfa00000, 0x08200000 }, "ATOMIC", "LSE" },      /* CASP */
	{ { 0x3f800000, 0x08000000 }, "ATOMIC", "BASE" },     /* exclusive loads and stores */
	{ { 0xbe000000, 0x0c000000 }, "LOAD_STORE", "ADVSIMD" },
	{ { 0x0e000000, 0x0c000000 }, "LOAD_STORE", "FP" },
	{ { 0x0e000000, 0x08000000 }, "LOAD_STORE", "BASE" },
	{ { 0x5e000000, 0x1e000000 }, "FLOAT", "FP" },
	{ { 0x0e000000, 0x0e000000 }, "VECTOR", "ADVSIMD" },
	{ { 0x9e000000, 0x84000000 }, "LOAD_STORE", "SVE" },
	{ { 0x1e000000, 0x04000000 }, "VECTOR", "SVE" },
	{ { 0x9e000000, 0x80000000 }, "MATRIX", "SME" },
	{ { 0xffff0000, 0x00000000 }, "INTERRUPT", "BASE" },
};

/* The instructions that make addresses, and the fields that hold them. */
static const struct pattern adr = { 0x9f000000, 0x10000000 }, adrp = { 0x9f000000, 0x90000000 },
			    load_literal = { 0x3b000000, 0x18000000 },
			    add_immediate = { 0xffc00000, 0x91000000 },
			    access_at_offset = { 0x3b000000, 0x39000000 };
static const struct field destination = { 0, REGISTER_BITS }, base = { 5, REGISTER_BITS },
			  imm12 = { 10, 12 }, imm19 = { 5, 19 }, immlo = { 29, 2 };

static bool matches(uint32_t word, struct pattern pattern)
{
	return (word & pattern.mask) == pattern.value;
}

static uint32_t mask_of(struct field field)
{
	return ((1U << field.width) - 1) << field.shift;
}

static uint64_t get(uint32_t word, struct field field)
{
	return (word & mask_of(field)) >> field.shift;
}

static uint64_t get_signed(uint32_t word, struct field field)
{
	return sign_extend(get(word, field), field.width);
}

static uint32_t encoding_of(const struct instruction *instruction)
{
	return (uint32_t)load_le(instruction->bytes, WORD_SIZE);
}

static const struct branch_form *branch_form_of(uint32_t word)
{
	for (size_t i = 0; i < COUNT_OF(branch_forms); i++)
		if (matches(word, branch_forms[i].pattern))
			return &branch_forms[i];
	return NULL;
}

static const struct group *group_of(uint32_t word)
{
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (matches(word, groups[i].pattern))
			return &groups[i];
	return NULL;
}

static bool decode(struct instruction *instruction, size_t size)
{
	const struct branch_form *form;
	uint32_t word;

	if (size < WORD_SIZE || instruction->address % WORD_SIZE)
		return false;
	word = encoding_of(instruction);
	form = branch_form_of(word);
	instruction->length = WORD_SIZE;
	instruction->is_nop = word == NOP;
	instruction->may_branch = form;
	instruction->may_fall_through = !form || form->falls_through;
	if (!form)
		return group_of(word);
	instruction->type = form->type;
	instruction->is_direct = form->distance.width;
	if (instruction->is_direct)
		instruction->target =
			instruction->address + get_signed(word, form->distance) * WORD_SIZE;
	return true;
}

/* The address that an ADR, an ADRP or a load of a literal names. False for other instructions. */
static bool find_operand(uint32_t word, uint64_t address, uint64_t *operand)
{
	uint64_t words = get_signed(word, imm19),
		 distance = words << immlo.width | get(word, immlo);

	if (matches(word, adrp))
		*operand = ((address >> PAGE_BITS) + distance) << PAGE_BITS;
	else if (matches(word, adr))
		*operand = address + distance;
	else if (matches(word, load_literal))
		*operand = address + words * WORD_SIZE;
	else
		return false;
	return true;
}

static struct instruction_text format(const struct instruction *instruction)
{
	uint32_t word = encoding_of(instruction);
	struct instruction_text result = aarch64_text(word);
	uint64_t target = instruction->target;
	char *distance = strrchr(result.text, '#');

	if (!*result.text)
		snprintf(result.text, sizeof(result.text), ".inst 0x%08" PRIx32, word);
	else if (distance &&
		 (instruction->is_direct || find_operand(word, instruction->address, &target)))
		snprintf(distance, (size_t)(result.text + sizeof(result.text) - distance),
			 "0x%" PRIx64, target);
	return result;
}

static struct instruction_class classify(const struct instruction *instruction)
{
	uint32_t word = encoding_of(instruction);
	const struct branch_form *form = branch_form_of(word);
	const struct group *group = group_of(word);
	const struct instruction_text text = format(instruction);
	struct instruction_class class = { .category = form ? form->category : group->category,
					   .extension = group->extension };

	snprintf(class.mnemonic, sizeof(class.mnemonic), "%.*s", (int)strcspn(text.text, " "),
		 text.text);
	return class;
}

/* A bit for each register that an ADRP in the code writes. */
static uint32_t page_registers(struct code_walk walk)
{
	uint32_t registers = 0;

	while (code_walk_next(&walk))
		if (matches(encoding_of(&walk.instruction), adrp))
			registers |= 1U << get(encoding_of(&walk.instruction), destination);
	return registers;
}

/* The bits that a linker may set. An offset from one of `pages` may be the rest of an address. */
static uint32_t linked_bits(uint32_t word, uint32_t pages)
{
	const struct branch_form *form = branch_form_of(word);

	if (form)
		return mask_of(form->distance);
	if (matches(word, adr) || matches(word, adrp))
		return mask_of(imm19) | mask_of(immlo);
	if (matches(word, load_literal))
		return mask_of(imm19);
	if (matches(word, add_immediate) || matches(word, access_at_offset))
		return pages >> get(word, base) & 1 ? mask_of(imm12) : 0;
	return 0;
}

/* No instruction has room for a whole address, so `image` is not needed. */
static uint64_t fingerprint(struct code_walk walk, struct span image)
{
	uint32_t pages = page_registers(walk);
	uint64_t hash = 0;

	(void)image;
	while (code_walk_next(&walk)) {
		uint32_t word = encoding_of(&walk.instruction);

		if (word != NOP)
			hash = hash_word(hash, word & ~linked_bits(word, pages));
	}
	return hash;
}

/*
 * A stub finds its slot with ADRP and LDR, and ends with BR and any no-ops. Protection of branches
 * makes it longer, and linkers then give the section a wrong size of entry.
 */
static struct stub read_stub(struct pebt_bytes code, uint64_t address, uint64_t entry_size)
{
	struct code_walk walk =
		code_walk_start(EM_AARCH64, code, (struct span){ address, code.size });
	uint64_t page = 0, slot = 0, size;

	(void)entry_size;
	while (code_walk_next(&walk) && !walk.instruction.may_branch) {
		uint32_t word = encoding_of(&walk.instruction);

		if (matches(word, adrp))
			find_operand(word, walk.instruction.address, &page);
		else if (matches(word, access_at_offset))
			slot = page + get(word, imm12) * sizeof(uint64_t);
	}
	size = walk.next - address;
	return (struct stub){ .size = size + isa_padding(EM_AARCH64, walk.rest), .slot = slot };
}

const struct instruction_set aarch64_set = {
	.machine = EM_AARCH64,
	.architecture = "aarch64",
	.least_length = WORD_SIZE,
	.plt = { .jump_slot = R_AARCH64_JUMP_SLOT,
		 .global_data = R_AARCH64_GLOB_DAT,
		 .indirect = R_AARCH64_IRELATIVE,
		 .read_stub = read_stub },
	.decode = decode,
	.format = format,
	.classify = classify,
	.fingerprint = fingerprint,
};
