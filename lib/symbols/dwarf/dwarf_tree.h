/* SPDX-License-Identifier: MIT */
/* Walks DWARF's tree of debugging information entries (DIEs). Only for builds with libdw. */
#ifndef SYMBOLS_DWARF_DWARF_TREE_H
#define SYMBOLS_DWARF_DWARF_TREE_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbols/dwarf/dwarf_units.h"

/* Each inlined call may lie in a few lexical blocks. */
enum {
	MAX_NESTING = 4 * MAX_SCOPE_DEPTH
};

/* A walk over a DIE and all below it. Set the first of `path`, and zero the rest. */
struct die_walk {
	Dwarf_Die path[MAX_NESTING];
	size_t level; /* of the current one */
};

/* Gives the next DIE, or NULL. */
Dwarf_Die *die_walk_on(struct die_walk *walk, bool enters_children);

/* False if the unit cannot be read. */
bool dwarf_unit_root(const struct dwarf_units *units, const struct dwarf_unit *unit,
		     Dwarf_Die *root);

/* Fills the unit's `functions`, unless that was done. False when memory runs out. */
bool dwarf_unit_index(struct dwarf_unit *unit, Dwarf_Die root);

/* 0 if the attribute is NULL, or no number. */
uint64_t dwarf_number(Dwarf_Attribute *attribute);

#endif
