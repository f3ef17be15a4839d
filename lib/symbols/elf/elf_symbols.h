/* SPDX-License-Identifier: MIT */
/* The functions and variables that an ELF file names. */
#ifndef SYMBOLS_ELF_ELF_SYMBOLS_H
#define SYMBOLS_ELF_ELF_SYMBOLS_H

#include "symbols/elf/elf_file.h"

/* Adds the functions, with the preferred alias of each first. The names point into the file. */
bool elf_symbols_read(const struct elf_file *file, struct contents *contents);

/* The same for its variables, but for those of which each thread has its own. */
bool elf_symbols_read_variables(const struct elf_file *file, struct contents *contents);

/* Looks up a symbol of any type. */
bool elf_symbols_find(const struct elf_file *file, const char *name, uint64_t *address);

#endif
