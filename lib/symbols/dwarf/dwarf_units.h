/* SPDX-License-Identifier: MIT */
/* Finds the compilation unit that an address belongs to. */
#ifndef SYMBOLS_DWARF_DWARF_UNITS_H
#define SYMBOLS_DWARF_DWARF_UNITS_H

#include "base/array.h"
#include "model/span.h"
#include "symbols/dwarf/dwarf_file.h"

/* Linkers give the code that they discard an address of 0 or 1. */
enum {
	LOWEST_CODE_ADDRESS = 2
};

/* Addresses that one debugging information entry (DIE) covers. */
struct die_range {
	struct span span;
	uint64_t die; /* its offset */
};

typedef ARRAY(struct die_range) die_range_list;

struct dwarf_unit {
	uint64_t die;
	bool is_indexed;
	die_range_list functions; /* once it is indexed */
};

struct unit_range {
	struct span span;
	size_t unit;
};

/* Zeroed, it is closed. */
struct dwarf_units {
	bool is_open;
	struct dwarf_file file;
	ARRAY(struct dwarf_unit) units;
	ARRAY(struct unit_range) ranges;
};

/* The file must outlive the units. False when memory runs out. */
bool dwarf_units_open(struct dwarf_units *units, const struct elf_file *file);

/* NULL if no unit has the address. */
struct dwarf_unit *dwarf_units_find(const struct dwarf_units *units, uint64_t address);

void dwarf_units_close(struct dwarf_units *units);

#endif
