/* SPDX-License-Identifier: MIT */
/* Names the stubs through which code calls into other objects. */
#include "symbols/elf/elf_symbols.h"

#include <gelf.h>

#include "symbols/isa/isa.h"

/* A GOT slot: a word that the loader fills with a function's address. */
struct slot {
	struct span span;
	const char *name;
};

typedef ARRAY(struct slot) slot_list;

static const char *name_of(const struct elf_file *file, Elf_Scn *symbols,
			   const GElf_Rela *relocation, const struct contents *contents)
{
	const struct plt_format *format = isa_plt_format(file->machine);
	uint64_t type = GELF_R_TYPE(relocation->r_info);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (type == format->indirect) {
		const struct symbol *resolver =
			contents_symbol(contents, (uint64_t)relocation->r_addend);

		return resolver ? resolver->name : NULL;
	}
	if ((type != format->jump_slot && type != format->global_data) ||
	    !gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(file->elf, header.sh_link, symbol.st_name);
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

static bool add_stubs(const struct plt_format *format, struct elf_section section,
		      const slot_list *slots, struct contents *contents)
{
	size_t size = cursor_left(&section.bytes);
	struct pebt_bytes code = { .data = cursor_bytes(&section.bytes, size, "stubs"),
				   .size = size };

	for (uint64_t address = section.address; code.size;) {
		struct stub stub = format->read_stub(code, address, section.entry_size);
		const struct slot *slot = spans_find(slots, stub.slot);
		struct symbol symbol = { .span = { .address = address, .size = stub.size } };

		if (!stub.size || stub.size > code.size)
			break;
		symbol.name = slot ? arena_printf(&contents->arena, "%s@plt", slot->name) : NULL;
		if (symbol.name && !array_append(&contents->symbols, symbol))
			return false;
		code = code_after(code, stub.size);
		address += stub.size;
	}
	return true;
}

bool elf_plt_read(const struct elf_file *file, struct contents *contents)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	const struct plt_format *format = isa_plt_format(file->machine);
	slot_list slots = { 0 };
	bool ok;

	if (!format)
		return true;
	ok = add_slots(file, ".rela.plt", contents, &slots) &&
	     add_slots(file, ".rela.dyn", contents, &slots) && spans_sort(&slots);
	for (size_t i = 0; ok && i < COUNT_OF(sections); i++)
		ok = add_stubs(format, elf_file_section_data(file, sections[i]), &slots, contents);
	array_free(&slots);
	return ok;
}
