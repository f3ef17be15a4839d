/* SPDX-License-Identifier: MIT */
/* Go's moduledata, the record from which its runtime learns where the linker put its code. */
#ifndef SYMBOLS_ELF_GO_MODULE_H
#define SYMBOLS_ELF_GO_MODULE_H

#include "symbols/elf/elf_file.h"

/* It has no symbol in a stripped file, but it starts with these two pointers. */
struct go_module_key {
	uint64_t table, names;
	size_t word_size;
};

/* The address of runtime.text, or 0. An external linker puts other code before it in .text. */
uint64_t go_module_text(const struct elf_file *file, struct go_module_key key);

#endif
