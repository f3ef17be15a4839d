/* SPDX-License-Identifier: MIT */
/* Source lines, from DWARF's line tables. */
#include "symbols/dwarf/debug_info.h"

#include "base/numbers.h"

#include <elfutils/libdw.h>

static uint64_t address_at(Dwarf_Lines *table, size_t row)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(table, row), &address);
	return address;
}

/* The last row at or before the address, or else the first. */
static size_t row_at(Dwarf_Lines *table, size_t count, uint64_t address)
{
	size_t low = 0, high = count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (address_at(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/* 0 if it has none. */
static uint32_t line_of(Dwarf_Line *row)
{
	bool is_end = true;
	int number = 0;

	dwarf_lineendsequence(row, &is_end);
	dwarf_lineno(row, &number);
	return is_end || number < 0 ? 0 : (uint32_t)number;
}

static bool add_line(Dwarf_Line *row, struct span span, void *contents)
{
	struct source_line line = { .span = span,
				    .file = dwarf_linesrc(row, NULL, NULL),
				    .line = line_of(row) };

	return !line.file || !line.line || contents_add_line(contents, line);
}

static bool add_row(Dwarf_Line *row, struct span span, void *list)
{
	struct line_row item = { .span = span, .line = line_of(row) };
	line_row_list *rows = list;

	dwarf_linediscriminator(row, &item.discriminator);
	return !item.line || array_append(rows, item);
}

static bool each_row(const struct dwarf_units *units, struct span span,
		     bool (*add)(Dwarf_Line *row, struct span span, void *out), void *out)
{
	const struct dwarf_unit *unit = dwarf_units_find(units, span.address);
	Dwarf_Lines *table;
	Dwarf_Die die;
	size_t count;

	if (!unit || !dwarf_offdie(units->file.dwarf, unit->die, &die) ||
	    dwarf_getsrclines(&die, &table, &count) != 0)
		return true;
	for (size_t row = row_at(table, count, span.address);
	     row + 1 < count && address_at(table, row) < span_end(span); row++) {
		struct span part =
			span_clip(span, address_at(table, row), address_at(table, row + 1));

		if (part.size && !add(dwarf_onesrcline(table, row), part, out))
			return false;
	}
	return true;
}

bool dwarf_lines_add(const struct dwarf_units *units, struct span span, struct contents *out)
{
	return each_row(units, span, add_line, out);
}

bool dwarf_rows_add(const struct dwarf_units *units, struct span span, line_row_list *out)
{
	return each_row(units, span, add_row, out);
}
