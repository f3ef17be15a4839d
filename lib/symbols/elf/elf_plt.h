/* SPDX-License-Identifier: MIT */
/* Names the stubs through which code calls into other objects. */
#ifndef SYMBOLS_ELF_ELF_PLT_H
#define SYMBOLS_ELF_ELF_PLT_H

#include "symbols/elf/elf_file.h"

/* Appends symbols such as "puts@plt" to a sorted list. False when memory runs out. */
bool elf_plt_read(const struct elf_file *file, struct contents *contents);

#endif
