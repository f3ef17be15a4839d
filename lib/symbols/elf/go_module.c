/* SPDX-License-Identifier: MIT */
#include "symbols/elf/go_module.h"

#include <gelf.h>

#include "base/compiler.h"

/* In runtime/symtab.go, since Go 1.16: after pcHeader, six slices, findfunctab, minpc and maxpc. */
enum {
	TEXT_WORD = 1 + 6 * 3 + 3
};

static uint64_t text_in_data(struct cursor words, struct go_module_key key)
{
	while (cursor_left(&words) > TEXT_WORD * key.word_size) {
		struct cursor module;

		if (cursor_le(&words, key.word_size, "table") != key.table)
			continue;
		module = words;
		if (cursor_le(&module, key.word_size, "names") != key.names)
			continue;
		cursor_items(&module, TEXT_WORD - 2, key.word_size, "other fields");
		return cursor_le(&module, key.word_size, "text");
	}
	return 0;
}

static uint64_t addend_at(Elf_Data *relocations, uint64_t address)
{
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if (relocation.r_offset == address)
			return (uint64_t)relocation.r_addend;
	return 0;
}

/* lld leaves a pointer 0 if the loader is to fill it. */
static uint64_t text_in_relocations(Elf_Data *relocations, struct go_module_key key)
{
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if ((uint64_t)relocation.r_addend == key.table)
			return addend_at(relocations, relocation.r_offset + key.word_size) ==
					       key.names
				       ? addend_at(relocations,
						   relocation.r_offset + TEXT_WORD * key.word_size)
				       : 0;
	return 0;
}

uint64_t go_module_text(const struct elf_file *file, struct go_module_key key)
{
	static const char *const data[] = { ".go.module", ".noptrdata", ".data" };
	static const char *const relocations[] = { ".rela.dyn", ".rela" };
	uint64_t text = 0;

	for (size_t i = 0; !text && i < COUNT_OF(data); i++)
		text = text_in_data(elf_file_section_data(file, data[i]).bytes, key);
	for (size_t i = 0; !text && i < COUNT_OF(relocations); i++)
		text = text_in_relocations(
			elf_getdata(elf_file_section(file, relocations[i]), NULL), key);
	return text;
}
