/* SPDX-License-Identifier: MIT */
#include "symbols/dwarf/dwarf_file.h"

#include <gelf.h>
#include <zstd.h>

#include "base/compiler.h"
#include "base/words.h"

#include <elfutils/libdw.h>

enum {
	COMPRESSED_BY_ZSTD = 2,
	MAX_COMPRESSION_RATIO = 1024
};

static bool is_needed(struct word name, enum dwarf_use use)
{
	static const char *const for_source[] = { "abbrev",      "addr",   "info",     "line",
						  "line_str",    "ranges", "rnglists", "str",
						  "str_offsets", "types" };

	for (size_t i = 0; use == DWARF_FOR_SOURCE && i < COUNT_OF(for_source); i++)
		if (word_is(name, for_source[i]))
			return true;
	return use == DWARF_FOR_UNWINDING && word_is(name, "frame");
}

/* Linkers have written zstd since before libelf could read it. */
static void decompress(struct dwarf_file *opened, Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t start = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Chdr packing;
	Elf_Data *data;
	void *bytes;

	if (!gelf_getchdr(section, &packing) || packing.ch_type != COMPRESSED_BY_ZSTD ||
	    elf_compress(section, 0, 0) >= 0 || !(data = elf_getdata(section, NULL)) ||
	    packing.ch_size / MAX_COMPRESSION_RATIO > data->d_size)
		return;
	bytes = arena_alloc(&opened->sections, packing.ch_size);
	if (!bytes || ZSTD_decompress(bytes, packing.ch_size, (const char *)data->d_buf + start,
				      data->d_size - start) != packing.ch_size)
		return;
	data->d_buf = bytes;
	data->d_size = packing.ch_size;
	header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	gelf_update_shdr(section, header);
}

/* libdw reads and decompresses every section that it knows, unless its type is SHT_NOBITS. */
static void prepare_sections(struct dwarf_file *opened, Elf *elf, enum dwarf_use use)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) < 0)
		return;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		struct word name = word_of(elf_strptr(elf, names, header.sh_name));

		if (!word_take_prefix(&name, ".debug_") && !word_take_prefix(&name, ".zdebug_"))
			continue;
		if (is_needed(name, use)) {
			decompress(opened, elf, section, &header);
		} else {
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		}
	}
}

bool dwarf_file_open(struct dwarf_file *opened, const struct elf_file *file, enum dwarf_use use)
{
	if (!file->elf || file->is_relocatable)
		return true;
	if (!file->is_borrowed)
		prepare_sections(opened, file->elf, use);
	opened->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return !opened->sections.failed;
}

void dwarf_file_close(struct dwarf_file *file)
{
	dwarf_end(file->dwarf);
	arena_free(&file->sections);
}
