/* SPDX-License-Identifier: MIT */
/* SFrame, the compact unwind table of the GNU assembler, in versions 1 to 3 for x86-64. */
#ifndef SYMBOLS_UNWIND_SFRAME_H
#define SYMBOLS_UNWIND_SFRAME_H

#include "symbols/elf/elf_file.h"
#include "symbols/isa/x86_frames.h"

/* False if it has no rule for the address. An outermost frame's recipe has no IP. */
bool sframe_find(struct elf_section section, uint64_t address, struct frame_recipe *recipe);

#endif
