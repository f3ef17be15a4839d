/* SPDX-License-Identifier: MIT */
/* Source lines, through libdw. A build without it finds none. Zeroed, it is closed. */
#ifndef SYMBOLS_ELF_DWARF_LINES_H
#define SYMBOLS_ELF_DWARF_LINES_H

#include "symbols/elf/elf_file.h"

/* Addresses whose lines one compilation unit has. */
struct unit_range {
	struct span span;
	uint64_t unit; /* the offset of the unit's DIE */
};

struct dwarf_lines {
	bool is_open;
	struct Dwarf *dwarf; /* NULL if the file has no debug information */
	ARRAY(struct unit_range) ranges;
};

/* These give false when memory runs out. The file must outlive the lines. */
bool dwarf_lines_open(struct dwarf_lines *lines, const struct elf_file *file);

/* Appends the lines of a span, clipped to the span. Only the line table of its unit is read. */
bool dwarf_lines_add(const struct dwarf_lines *lines, struct span span, struct contents *out);

void dwarf_lines_close(struct dwarf_lines *lines);

#endif
