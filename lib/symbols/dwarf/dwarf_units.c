/* SPDX-License-Identifier: MIT */
/* Finds the compilation unit that an address belongs to. */
#include "symbols/dwarf/debug_info.h"

#include <elfutils/libdw.h>

/* Clang writes no .debug_aranges, so libdw's own lookup by address would find nothing. */
static bool index_units(struct dwarf_units *units)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf_get_units(units->file.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
		Dwarf_Addr base, start, end;

		for (ptrdiff_t at = 0;
		     die.addr && (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
			if (start >= LOWEST_CODE_ADDRESS && start < end &&
			    !array_append(&units->ranges,
					  ((struct unit_range){
						  .span = { .address = start, .size = end - start },
						  .unit = units->units.count })))
				return false;
		if (die.addr && !array_append(&units->units,
					      (struct dwarf_unit){ .die = dwarf_dieoffset(&die) }))
			return false;
	}
	return spans_sort(&units->ranges);
}

bool dwarf_units_open(struct dwarf_units *units, const struct elf_file *file)
{
	units->is_open = true;
	return dwarf_file_open(&units->file, file, DWARF_FOR_SOURCE) &&
	       (!units->file.dwarf || index_units(units));
}

struct dwarf_unit *dwarf_units_find(const struct dwarf_units *units, uint64_t address)
{
	const struct unit_range *range = spans_find(&units->ranges, address);

	return range && range->unit < units->units.count ? &units->units.items[range->unit] : NULL;
}

void dwarf_units_close(struct dwarf_units *units)
{
	array_each (unit, &units->units)
		array_free(&unit->functions);
	array_free(&units->units);
	array_free(&units->ranges);
	array_free(&units->globals);
	buffer_free(&units->global_dies);
	dwarf_file_close(&units->file);
}
