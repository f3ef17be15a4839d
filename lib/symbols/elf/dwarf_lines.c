/* SPDX-License-Identifier: MIT */
#include "symbols/elf/dwarf_lines.h"

#ifdef HAVE_LIBDW

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/compiler.h"

/* Linkers give the code that they discard an address of 0 or 1. */
enum {
	LOWEST_ADDRESS = 2
};

/* libdw reads and decompresses every section that it knows, unless its type is SHT_NOBITS. */
static void hide_unused_sections(const struct elf_file *file)
{
	static const char *const unused[] = { ".debug_loc",    ".debug_loclists",
					      ".debug_macro",  ".debug_macinfo",
					      ".debug_frame",  ".debug_pubnames",
					      ".debug_aranges" };
	GElf_Shdr header;

	for (size_t i = 0; file->has_fd && i < COUNT_OF(unused); i++) {
		Elf_Scn *section = elf_file_section(file, unused[i]);

		if (section && gelf_getshdr(section, &header)) {
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		}
	}
}

/*
 * Indexes the units' address ranges. Clang writes no .debug_aranges, so libdw's own lookup by
 * address would find nothing.
 */
bool dwarf_lines_open(struct dwarf_lines *lines, const struct elf_file *file)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die entry;

	lines->is_open = true;
	hide_unused_sections(file);
	if (!file->is_relocatable)
		lines->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	while (lines->dwarf &&
	       dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0) {
		Dwarf_Addr base, start, end;

		for (ptrdiff_t at = 0;
		     entry.addr && (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;)
			if (start >= LOWEST_ADDRESS && start < end &&
			    !array_append(&lines->ranges,
					  ((struct unit_range){
						  .span = { .address = start, .size = end - start },
						  .unit = dwarf_dieoffset(&entry) })))
				return false;
	}
	return spans_sort(&lines->ranges);
}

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

static bool continues(const struct source_line *line, const struct source_line *next)
{
	return span_end(line->span) == next->span.address && line->file == next->file &&
	       line->line == next->line;
}

static bool add_row(Dwarf_Line *row, struct span span, struct contents *out)
{
	struct source_line line = { .span = span, .file = dwarf_linesrc(row, NULL, NULL) };
	bool is_end = true;
	int number = 0;

	dwarf_lineendsequence(row, &is_end);
	dwarf_lineno(row, &number);
	if (is_end || !line.file || number <= 0)
		return true;
	line.line = (uint32_t)number;
	if (!out->lines.count || !continues(&out->lines.items[out->lines.count - 1], &line))
		return array_append(&out->lines, line);
	out->lines.items[out->lines.count - 1].span.size += span.size;
	return true;
}

bool dwarf_lines_add(const struct dwarf_lines *lines, struct span span, struct contents *out)
{
	const struct unit_range *range = spans_find(&lines->ranges, span.address);
	Dwarf_Lines *table;
	Dwarf_Die unit;
	size_t count;

	if (!range || !dwarf_offdie(lines->dwarf, range->unit, &unit) ||
	    dwarf_getsrclines(&unit, &table, &count) != 0)
		return true;
	for (size_t row = row_at(table, count, span.address);
	     row + 1 < count && address_at(table, row) < span_end(span); row++) {
		uint64_t start = max_u64(address_at(table, row), span.address);
		uint64_t end = min_u64(address_at(table, row + 1), span_end(span));

		if (start < end &&
		    !add_row(dwarf_onesrcline(table, row),
			     (struct span){ .address = start, .size = end - start }, out))
			return false;
	}
	return true;
}

void dwarf_lines_close(struct dwarf_lines *lines)
{
	dwarf_end(lines->dwarf);
	array_free(&lines->ranges);
}

#else

bool dwarf_lines_open(struct dwarf_lines *lines, const struct elf_file *file)
{
	(void)file;
	lines->is_open = true;
	return true;
}

bool dwarf_lines_add(const struct dwarf_lines *lines, struct span span, struct contents *out)
{
	(void)lines, (void)span, (void)out;
	return true;
}

void dwarf_lines_close(struct dwarf_lines *lines)
{
	(void)lines;
}

#endif
