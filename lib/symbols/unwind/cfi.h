/* SPDX-License-Identifier: MIT */
/* Call frame information (CFI): libdw finds the rules for an address, and this applies them. */
#ifndef SYMBOLS_UNWIND_CFI_H
#define SYMBOLS_UNWIND_CFI_H

#include "symbols/dwarf/dwarf_file.h"
#include "symbols/unwind/frame_state.h"

/* The CFI of one object. Zeroed, it has not been opened. */
struct cfi {
	bool is_open, has_tried_debug_frame;
	struct Dwarf_CFI_s *eh_frame;
	struct dwarf_file debug;
};

struct cfi_rules {
	struct Dwarf_Frame_s *frame; /* NULL if there are none; for free() */
	bool is_signal_frame;        /* so its caller was interrupted, and made no call */
	bool is_outermost;
	bool uses_frame_pointer;
};

/* False in a build without libdw. */
bool cfi_is_available(void);

/* Looks in .eh_frame, and then in .debug_frame, which `debug` may have. False when memory runs out.
 */
bool cfi_find(struct cfi *cfi, const struct elf_file *code, const struct elf_file *debug,
	      uint64_t address, struct cfi_rules *rules);

enum step_result cfi_step(const struct cfi_rules *rules, struct frame_state *state);

void cfi_close(struct cfi *cfi);

#endif
