/* SPDX-License-Identifier: MIT */
/* Call frame information (CFI): DWARF's, whose rules libdw finds, and SFrame's. */
#ifndef SYMBOLS_UNWIND_CFI_H
#define SYMBOLS_UNWIND_CFI_H

#include "symbols/dwarf/dwarf_file.h"
#include "symbols/elf/elf_file.h"
#include "symbols/unwind/frame_state.h"

/* The CFI of one object. Set `is_32_bit`, and zero the rest. */
struct cfi {
	bool is_open, has_tried_debug_frame, is_32_bit;
	struct Dwarf_CFI_s *eh_frame;
	struct dwarf_file debug;
};

struct cfi_rules {
	struct Dwarf_Frame_s *frame; /* NULL if there are none; for free() */
	bool is_signal_frame;        /* so its caller was interrupted, and made no call */
	bool is_outermost, is_32_bit;
	bool uses_frame_pointer;
	struct term cfa; /* unknown if it takes an expression */
};

/* False in a build without libdw. */
bool cfi_is_available(void);

bool cfi_find_in_eh_frame(struct cfi *cfi, const struct elf_file *code, uint64_t address,
			  struct cfi_rules *rules);

/* That of the first file that has one. False when memory runs out. */
bool cfi_open_debug_frame(struct cfi *cfi, const struct elf_file *const *files, size_t count);

bool cfi_find_in_debug_frame(struct cfi *cfi, uint64_t address, struct cfi_rules *rules);

enum step_result cfi_step(const struct cfi_rules *rules, struct frame_state *state);

void cfi_close(struct cfi *cfi);

/* False if SFrame's table has no rule for the address. An outermost frame's recipe has no IP. */
bool sframe_find(struct elf_section section, uint64_t address, struct frame_recipe *recipe);

#endif
