/* SPDX-License-Identifier: MIT */
/* Works out where a binary's segments lay in its file, from its separate debug file alone. */
#ifndef SYMBOLS_ELF_DEBUG_SEGMENTS_H
#define SYMBOLS_ELF_DEBUG_SEGMENTS_H

#include "symbols/elf/elf_file.h"

/* Appends none if the place of some code cannot be told. False when memory runs out. */
bool debug_segments_read(const struct elf_file *debug, struct contents *contents);

#endif
