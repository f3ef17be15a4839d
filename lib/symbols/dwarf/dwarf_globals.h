/* SPDX-License-Identifier: MIT */
/* The types of static variables, and so their fields. */
#ifndef SYMBOLS_DWARF_DWARF_GLOBALS_H
#define SYMBOLS_DWARF_DWARF_GLOBALS_H

#include "base/buffer.h"
#include "base/sort.h"
#include "symbols/dwarf/dwarf_units.h"

/* Zeroed, it is empty. */
struct dwarf_globals {
	bool is_indexed;
	sort_list by_address; /* the values are indexes of `dies` */
	struct buffer dies;
};

/*
 * Sets a variable's stride, and appends its fields. The first call reads every unit. False when
 * memory runs out.
 */
bool dwarf_globals_describe(struct dwarf_globals *globals, const struct dwarf_units *units,
			    struct variable *variable, struct contents *out);

struct global_die {
	const void *die; /* a Dwarf_Die, or NULL */
	uint64_t address;
};

/* Gives the last variable that starts at or before an address. False when memory runs out. */

bool dwarf_globals_find(struct dwarf_globals *globals, const struct dwarf_units *units,
			uint64_t address, struct global_die *found);

void dwarf_globals_free(struct dwarf_globals *globals);

#endif
