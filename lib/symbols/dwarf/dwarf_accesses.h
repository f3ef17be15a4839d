/* SPDX-License-Identifier: MIT */
/*
 * Finds the field that an instruction touches, from the variable that its base register holds. If
 * none does, it follows the register back through the straight code before the instruction.
 */
#ifndef SYMBOLS_DWARF_DWARF_ACCESSES_H
#define SYMBOLS_DWARF_DWARF_ACCESSES_H

#include "symbols/dwarf/dwarf_globals.h"
#include "symbols/isa/moves.h"

struct access_search {
	const struct dwarf_units *units;
	struct dwarf_globals *globals;
	const struct elf_file *code; /* for its unwind table */
	const move_list *moves;      /* of the instruction's function */
};

/* Appends the instruction's field, if it is known. False when memory runs out. */
bool dwarf_access_add(const struct access_search *search, uint64_t instruction,
		      struct contents *out);

#endif
