/* SPDX-License-Identifier: MIT */
/* Opens a file's DWARF through libdw. A build without it finds none. */
#ifndef SYMBOLS_DWARF_DWARF_FILE_H
#define SYMBOLS_DWARF_DWARF_FILE_H

#include "base/arena.h"
#include "symbols/elf/elf_file.h"

/* Zeroed, it is closed. */
struct dwarf_file {
	struct Dwarf *dwarf;   /* NULL if the file has none */
	struct arena sections; /* those that libelf could not decompress */
};

enum dwarf_use {
	DWARF_FOR_SOURCE,
	DWARF_FOR_UNWINDING
};

/* The ELF file must outlive it, and serves only this one use. False when memory runs out. */
bool dwarf_file_open(struct dwarf_file *opened, const struct elf_file *file, enum dwarf_use use);

void dwarf_file_close(struct dwarf_file *file);

#endif
