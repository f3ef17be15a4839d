/* SPDX-License-Identifier: MIT */
#include "symbols/elf/elf_plt.h"

#include <gelf.h>

enum {
	USUAL_STUB_SIZE = 16,
	SHORT_STUB_SIZE = 8,
	TWO_BYTE_NOP = 0x9066,
	INDIRECT_JUMP = 0x25ff, /* jmp [rip + 32 bits] */
};

/* A GOT slot: a word that the loader fills with a function's address. */
struct slot {
	struct span span;
	const char *name;
};

typedef ARRAY(struct slot) slot_list;

static const char *name_of(const struct elf_file *file, Elf_Scn *symbols,
			   const GElf_Rela *relocation, const struct contents *contents)
{
	const struct symbol *resolver;
	GElf_Shdr header;
	GElf_Sym symbol;

	switch (GELF_R_TYPE(relocation->r_info)) {
	case R_X86_64_IRELATIVE:
		resolver = contents_symbol(contents, (uint64_t)relocation->r_addend);
		return resolver ? resolver->name : NULL;
	case R_X86_64_JUMP_SLOT:
	case R_X86_64_GLOB_DAT:
		if (!gelf_getshdr(symbols, &header) ||
		    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info),
				 &symbol))
			return NULL;
		return elf_strptr(file->elf, header.sh_link, symbol.st_name);
	default:
		return NULL;
	}
}

static bool add_slots(const struct elf_file *file, const char *section_name,
		      const struct contents *contents, slot_list *slots)
{
	Elf_Scn *section = elf_file_section(file, section_name),
		*symbols = elf_file_section(file, ".dynsym");
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		const char *name = name_of(file, symbols, &relocation, contents);

		if (name && *name &&
		    !array_append(slots, ((struct slot){ .span = { .address = relocation.r_offset,
								   .size = 1 },
							 .name = name })))
			return false;
	}
	return true;
}

/* Linkers lay stubs out in many ways, but each jumps through its slot. */
static const struct slot *slot_of(struct cursor stub, uint64_t address, const slot_list *slots)
{
	while (cursor_left(&stub)) {
		struct cursor jump = stub;

		if (cursor_u16(&jump, "opcode") == INDIRECT_JUMP) {
			int64_t distance = (int32_t)cursor_u32(&jump, "distance");

			return spans_find(slots, address + jump.position + (uint64_t)distance);
		}
		cursor_u8(&stub, "byte");
	}
	return NULL;
}

/* The short stubs of static programs are a jump and a no-op, and their section does not say so. */
static uint64_t stub_size(struct elf_section stubs)
{
	if (stubs.entry_size)
		return stubs.entry_size;
	cursor_bytes(&stubs.bytes, SHORT_STUB_SIZE - sizeof(uint16_t), "jump");
	return cursor_u16(&stubs.bytes, "filler") == TWO_BYTE_NOP ? SHORT_STUB_SIZE
								  : USUAL_STUB_SIZE;
}

static bool add_stubs(struct elf_section stubs, const slot_list *slots, struct contents *contents)
{
	uint64_t size = stub_size(stubs);

	for (uint64_t address = stubs.address; cursor_left(&stubs.bytes) >= size; address += size) {
		const struct slot *slot =
			slot_of(cursor_slice(&stubs.bytes, size, "stub"), address, slots);
		const char *name =
			slot ? arena_printf(&contents->arena, "%s@plt", slot->name) : NULL;

		if (name &&
		    !array_append(&contents->symbols,
				  ((struct symbol){ .span = { .address = address, .size = size },
						    .name = name })))
			return false;
	}
	return true;
}

bool elf_plt_read(const struct elf_file *file, struct contents *contents)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	slot_list slots = { 0 };
	bool ok;

	if (file->machine != EM_X86_64)
		return true;
	ok = add_slots(file, ".rela.plt", contents, &slots) &&
	     add_slots(file, ".rela.dyn", contents, &slots) && spans_sort(&slots);
	for (size_t i = 0; ok && i < COUNT_OF(sections); i++)
		ok = add_stubs(elf_file_section_data(file, sections[i]), &slots, contents);
	array_free(&slots);
	return ok;
}
