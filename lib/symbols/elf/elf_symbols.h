/* SPDX-License-Identifier: MIT */
/*
 * The functions and variables of an ELF file, from its symbols, its PLT, its MiniDebugInfo and its
 * unwind table.
 */
#ifndef SYMBOLS_ELF_ELF_SYMBOLS_H
#define SYMBOLS_ELF_ELF_SYMBOLS_H

#include "symbols/elf/elf_file.h"

/* Adds the functions, with the preferred alias of each first. The names point into the file. */
bool elf_symbols_read(const struct elf_file *file, struct contents *contents);

/* The same for its variables, but for those of which each thread has its own. */
bool elf_symbols_read_variables(const struct elf_file *file, struct contents *contents);

/* Looks up a symbol of any type. */
bool elf_symbols_find(const struct elf_file *file, const char *name, uint64_t *address);

/* Appends symbols such as "puts@plt" to a sorted list. False when memory runs out. */
bool elf_plt_read(const struct elf_file *file, struct contents *contents);

/* Leaves `inner` closed if there is none, or this build has no liblzma. False when memory runs out.
 */
bool mini_debuginfo_open(const struct elf_file *file, struct elf_file *inner);

struct eh_frame {
	struct elf_section section;
	size_t pointer_size;
};

struct eh_frame eh_frame_open(const struct elf_file *file);

/* False at the end, or where the table stops making sense. */
bool eh_frame_next(struct eh_frame *table, struct span *function);

#endif
