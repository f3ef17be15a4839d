/* SPDX-License-Identifier: MIT */
/* MiniDebugInfo: the symbols of a stripped file, as an xz-compressed ELF file in one of its
 * sections. */
#ifndef SYMBOLS_ELF_MINI_DEBUGINFO_H
#define SYMBOLS_ELF_MINI_DEBUGINFO_H

#include "symbols/elf/elf_file.h"

/* Leaves `inner` closed if there is none, or this build has no liblzma. False when memory runs out.
 */
bool mini_debuginfo_open(const struct elf_file *file, struct elf_file *inner);

#endif
