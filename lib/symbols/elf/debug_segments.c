/* SPDX-License-Identifier: MIT */
/* Works out where a binary's segments lay in its file, from its separate debug file alone. */
#include "symbols/elf/elf_file.h"

#include <gelf.h>

#include "base/numbers.h"

/* Real files have a handful, and each costs a pass over the sections. */
enum {
	MAX_HEADERS = 64
};

/* eu-strip leaves the program headers as they were, and objcopy empties the code's. */
static bool has_true_headers(const struct elf_file *debug)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(debug->elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X &&
		    header.p_filesz != header.p_memsz)
			return false;
	return true;
}

/* Older linkers leave a page's size in the header even if a section needs more. */
static uint64_t alignment_of(const struct elf_file *debug, const GElf_Phdr *segment)
{
	uint64_t alignment = max_u64(segment->p_align, 1);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(debug->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
		    header.sh_addr - segment->p_vaddr < segment->p_memsz)
			alignment = max_u64(alignment, header.sh_addralign);
	return alignment;
}

/*
 * Linkers put each segment at the first free offset that agrees with its address, modulo its
 * alignment. How much of a writable one was in the file is not known, so nor is what follows it.
 */
bool debug_segments_read(const struct elf_file *debug, struct contents *contents)
{
	const size_t before = contents->segments.count;
	bool is_end_known = true;
	uint64_t end = 0;
	GElf_Phdr header;

	if (has_true_headers(debug))
		return elf_file_read_segments(debug, contents);
	for (int i = 0; gelf_getphdr(debug->elf, i, &header); i++) {
		struct segment segment = { .span = { .address = header.p_vaddr,
						     .size = header.p_memsz },
					   .executable = header.p_flags & PF_X };

		if (header.p_type != PT_LOAD || !header.p_memsz ||
		    (!is_end_known && !segment.executable))
			continue;
		if (!is_end_known || i >= MAX_HEADERS) {
			contents->segments.count = before;
			break;
		}
		segment.offset = end + (header.p_vaddr - end) % alignment_of(debug, &header);
		if (!array_append(&contents->segments, segment))
			return false;
		end = segment.offset + header.p_memsz;
		is_end_known = !(header.p_flags & PF_W);
	}
	return true;
}
