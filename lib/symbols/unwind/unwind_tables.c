/* SPDX-License-Identifier: MIT */
/* How to get from a frame in one object to its caller's, by whatever the object's files offer. */
#include "symbols/unwind/frame_rules.h"

#include <gelf.h>

#include "base/compiler.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/elf_symbols.h"
#include "symbols/unwind/cfi.h"

enum {
	MAX_STARTUP_SIZE = 128,
	DIRECT_CALL_LENGTH = 5,
};

bool unwind_tables_open(struct unwind_tables *tables)
{
	static const char *const stub_sections[STUB_SECTION_COUNT] = { ".plt", ".plt.sec",
								       ".plt.got" };
	struct binary *binary = &tables->binary;
	uint32_t machine = binary->code.elf ? binary->code.machine : binary->debug.machine;

	if ((machine != EM_X86_64 && machine != EM_386) || binary_was_overwritten(binary)) {
		binary_close(binary);
		return true;
	}
	tables->cfi.is_32_bit = machine == EM_386;
	if (!binary->code.elf)
		return debug_segments_read(&binary->debug, &binary->contents);
	binary->go = go_table_open(&binary->code);
	tables->sframe = elf_file_section_data(&binary->code, ".sframe");
	for (size_t i = 0; i < COUNT_OF(stub_sections); i++) {
		struct elf_section stubs = elf_file_section_data(&binary->code, stub_sections[i]);

		tables->stubs[i] =
			(struct span){ .address = stubs.address, .size = stubs.bytes.size };
	}
	return elf_file_read_segments(&binary->code, &binary->contents);
}

static bool is_stub(const struct unwind_tables *tables, uint64_t address)
{
	for (size_t i = 0; i < COUNT_OF(tables->stubs); i++)
		if (span_holds(tables->stubs[i], address))
			return true;
	return false;
}

static struct frame_recipe recipe_of_stub(uint32_t machine)
{
	struct frame_recipe recipe = recipe_of_no_change();

	recipe.registers[DWARF_IP] = term_load(recipe.registers[DWARF_SP]);
	recipe.registers[DWARF_SP].offset = machine == EM_386 ? sizeof(uint32_t) : sizeof(uint64_t);
	return recipe;
}

void unwind_tables_find(struct unwind_tables *tables, uint64_t address, struct frame_rule *rule)
{
	const struct binary *binary = &tables->binary;

	if (go_table_frame_size(&binary->go, address, &rule->frame_size)) {
		rule->kind = RULE_GO;
	} else if (cfi_find_in_eh_frame(&tables->cfi, &binary->code, address, &rule->cfi)) {
		rule->kind = RULE_CFI;
	} else if (is_stub(tables, address)) {
		rule->kind = RULE_RECIPE;
		rule->recipe = recipe_of_stub(binary->code.machine);
	} else {
		rule->kind = RULE_NO_TABLE;
	}
}

static bool open_debug_frame(struct unwind_tables *tables)
{
	struct binary *binary = &tables->binary;
	const struct elf_file *files[] = { &binary->code, &binary->debug, &binary->mini_debuginfo };

	if (tables->cfi.has_tried_debug_frame)
		return true;
	return mini_debuginfo_open(&binary->code, &binary->mini_debuginfo) &&
	       cfi_open_debug_frame(&tables->cfi, files, COUNT_OF(files));
}

/* The loader's has no table. It runs from the entry point to its first branch that is no call. */
static bool is_in_startup_code(const struct elf_file *code, uint64_t address)
{
	struct span startup;
	GElf_Ehdr header;

	if (!gelf_getehdr(code->elf, &header) || address - header.e_entry >= MAX_STARTUP_SIZE)
		return false;
	startup = (struct span){ .address = header.e_entry,
				 .size = MAX_STARTUP_SIZE + MAX_INSTRUCTION_LENGTH };
	return address - header.e_entry <
	       isa_run_length(code->machine, elf_file_code(code, startup));
}

bool unwind_tables_find_further(struct unwind_tables *tables, uint64_t address,
				bool is_return_address, struct frame_rule *rule)
{
	if (!open_debug_frame(tables))
		return false;
	if (cfi_find_in_debug_frame(&tables->cfi, address, &rule->cfi))
		rule->kind = RULE_CFI;
	else if (!tables->binary.code.elf)
		rule->kind = RULE_NO_FILE;
	else if (sframe_find(tables->sframe, address, &rule->recipe))
		rule->kind = RULE_RECIPE;
	else if (tables->binary.code.machine == EM_X86_64 &&
		 x86_find_return(&tables->binary.code, address + is_return_address,
				 is_return_address, &rule->recipe))
		rule->kind = RULE_FROM_CODE;
	else if (is_in_startup_code(&tables->binary.code, address))
		*rule = (struct frame_rule){ .kind = RULE_RECIPE };
	return true;
}

struct frame_extent unwind_tables_extent(const struct unwind_tables *tables, uint64_t address)
{
	const struct elf_file *code = &tables->binary.code;
	struct eh_frame table = eh_frame_open(code);

	for (struct span function; code->machine == EM_X86_64 && eh_frame_next(&table, &function);)
		if (span_holds(function, address))
			return x86_frame_extent(code, function, address);
	return (struct frame_extent){ 0 };
}

uint64_t unwind_tables_callee_before(const struct unwind_tables *tables, uint64_t address)
{
	const struct elf_file *code = &tables->binary.code;
	struct instruction call = elf_file_instruction(code, address - DIRECT_CALL_LENGTH);

	return call.length == DIRECT_CALL_LENGTH && call.is_direct &&
			       branch_type_is_call(call.type) && !is_stub(tables, call.target)
		       ? call.target
		       : 0;
}

void unwind_tables_close(struct unwind_tables *tables)
{
	cfi_close(&tables->cfi);
	binary_close(&tables->binary);
}
