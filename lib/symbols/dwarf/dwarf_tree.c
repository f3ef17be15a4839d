/* SPDX-License-Identifier: MIT */
#include "symbols/dwarf/dwarf_tree.h"

Dwarf_Die *die_walk_on(struct die_walk *walk, bool enters_children)
{
	Dwarf_Die *path = walk->path;

	if (enters_children && walk->level + 1 < MAX_NESTING &&
	    dwarf_child(&path[walk->level], &path[walk->level + 1]) == 0)
		return &path[++walk->level];
	for (; walk->level; walk->level--)
		if (dwarf_siblingof(&path[walk->level], &path[walk->level]) == 0)
			return &path[walk->level];
	return NULL;
}

/* With split DWARF, the binary has only a skeleton of the unit, and libdw opens its .dwo file. */
bool dwarf_unit_root(const struct dwarf_units *units, const struct dwarf_unit *unit, Dwarf_Die *die)
{
	Dwarf_Die split;
	uint8_t type;

	if (!dwarf_offdie(units->file.dwarf, unit->die, die) ||
	    dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) < 0)
		return false;
	if (type == DW_UT_skeleton && split.addr)
		*die = split;
	return true;
}

/* A function may be anywhere in the tree: a lambda's is in a class within another function. */
bool dwarf_unit_index(struct dwarf_unit *unit, Dwarf_Die root)
{
	struct die_walk walk = { .path = { root } };

	if (unit->is_indexed)
		return true;
	unit->is_indexed = true;
	for (Dwarf_Die *die = walk.path; die;
	     die = die_walk_on(&walk, dwarf_tag(die) != DW_TAG_inlined_subroutine)) {
		Dwarf_Addr base, start, end;

		for (ptrdiff_t at = 0; dwarf_tag(die) == DW_TAG_subprogram &&
				       (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
			if (start >= LOWEST_CODE_ADDRESS && start < end &&
			    !array_append(&unit->functions,
					  ((struct die_range){
						  .span = { .address = start, .size = end - start },
						  .die = dwarf_dieoffset(die) })))
				return false;
	}
	return spans_sort(&unit->functions);
}

bool dwarf_function_at(const struct dwarf_units *units, uint64_t address, Dwarf_Die *function,
		       bool *failed)
{
	struct dwarf_unit *unit = dwarf_units_find(units, address);
	const struct die_range *range;
	Dwarf_Die root;

	if (!unit || !dwarf_unit_root(units, unit, &root))
		return false;
	*failed |= !dwarf_unit_index(unit, root);
	range = *failed ? NULL : spans_find(&unit->functions, address);
	return range && dwarf_offdie(dwarf_cu_getdwarf(root.cu), range->die, function);
}

uint64_t dwarf_number(Dwarf_Attribute *attribute)
{
	Dwarf_Word number;

	return dwarf_formudata(attribute, &number) == 0 ? number : 0;
}
