/* SPDX-License-Identifier: MIT */
/* Stands in for this folder in a build without libdw, where no file seems to have any DWARF. */
#include "symbols/dwarf/debug_info.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool dwarf_units_open(struct dwarf_units *units, const struct elf_file *file)
{
	return true;
}

struct dwarf_unit *dwarf_units_find(const struct dwarf_units *units, uint64_t address)
{
	return NULL;
}

void dwarf_units_close(struct dwarf_units *units)
{
}

bool dwarf_lines_add(const struct dwarf_units *units, struct span span, struct contents *out)
{
	return true;
}

bool dwarf_rows_add(const struct dwarf_units *units, struct span span, line_row_list *out)
{
	return true;
}

bool dwarf_scopes_add(const struct dwarf_units *units, struct span span, struct contents *out)
{
	return true;
}

const char *dwarf_linkage_name(const struct dwarf_units *units, uint64_t address)
{
	return NULL;
}

unsigned dwarf_gcc_version(const struct dwarf_units *units, uint64_t address)
{
	return 0;
}

bool dwarf_describe_variable(struct dwarf_units *units, struct variable *variable,
			     struct contents *out)
{
	return true;
}

bool dwarf_access_add(const struct access_search *search, uint64_t instruction,
		      struct contents *out)
{
	return true;
}
/* NOLINTEND(misc-unused-parameters) */
