/* SPDX-License-Identifier: MIT */
/* Source lines, from DWARF's line tables. */
#ifndef SYMBOLS_DWARF_DWARF_LINES_H
#define SYMBOLS_DWARF_DWARF_LINES_H

#include "model/contents.h"
#include "symbols/dwarf/dwarf_units.h"

/* Appends the lines of a span, clipped to it. False when memory runs out. */
bool dwarf_lines_add(const struct dwarf_units *units, struct span span, struct contents *out);

/* A row of the line table. Its discriminator tells the basic blocks of one line apart. */
struct line_row {
	struct span span;
	uint32_t line, discriminator;
};

typedef ARRAY(struct line_row) line_row_list;

/* The same, but it keeps each row apart. */
bool dwarf_rows_add(const struct dwarf_units *units, struct span span, line_row_list *out);

#endif
