/* SPDX-License-Identifier: MIT */
/* The bounds of the functions in an ELF file's unwind table, which stripping leaves in place. */
#ifndef SYMBOLS_ELF_EH_FRAME_H
#define SYMBOLS_ELF_EH_FRAME_H

#include "symbols/elf/elf_file.h"

struct eh_frame {
	struct elf_section section;
	size_t pointer_size;
};

struct eh_frame eh_frame_open(const struct elf_file *file);

/* False at the end, or where the table stops making sense. */
bool eh_frame_next(struct eh_frame *table, struct span *function);

#endif
