/* SPDX-License-Identifier: MIT */
#include "render/views/addresses.h"
#include "symbols/names/function_names.h"

void table_address_fields(struct table_printer *table, struct symbolizer *symbolizer,
			  const struct symbolized *where)
{
	table_text(table, where->object);
	table_address(table, where->has_address, where->address);
	table_text(table, where->has_address ? address_kind_name(where->kind) : NULL);
	table_symbol_fields(table, symbolizer, where);
}

void table_symbol_fields(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct symbolized *where)
{
	const char *name = symbolizer_name(symbolizer, where->symbol);

	table_text(table, name);
	table_number(table, name, name ? where->address - where->symbol->span.address : 0);
}

void table_line_fields(struct table_printer *table, struct source_line line)
{
	table_text(table, line.file);
	table_number(table, line.file, line.line);
}

void table_inlining_fields(struct table_printer *table, struct symbolizer *symbolizer,
			   struct source_origin origin)
{
	table_text(table, symbolizer_demangle(symbolizer, origin.inlined));
	table_line_fields(table, origin.own_line);
}

void put_function_label(struct buffer *out, struct symbolizer *symbolizer, const char *name)
{
	const char *whole = symbolizer_demangle(symbolizer, name);

	put_shown(out, symbolizer->keeps_whole_names ? whole : name_shortened(whole).text);
}

void table_function_label(struct table_printer *table, struct symbolizer *symbolizer,
			  const char *name)
{
	if (!name) {
		table_unknown(table);
		return;
	}
	put_function_label(table_begin_cell(table), symbolizer, name);
	table_end_cell(table);
}

void put_address_label(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where, bool with_object)
{
	bool has_name = where->symbol && *where->symbol->name;

	if (has_name) {
		put_function_label(out, symbolizer, where->symbol->name);
		if (where->address > where->symbol->span.address) {
			put_plain(out, "+");
			put_hex(out, where->address - where->symbol->span.address);
		}
	} else if (where->has_address) {
		put_plain(out, where->kind == ADDRESS_OFFSET ? "offset " : "");
		put_hex(out, where->address);
	}
	if (with_object && (where->object || !has_name)) {
		put_plain(out, where->has_address ? " (" : "(");
		put_shown(out, where->object ? path_file_name(where->object) : "unmapped");
		put_plain(out, ")");
	}
}

void table_address_label(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct symbolized *where)
{
	put_address_label(table_begin_cell(table), symbolizer, where, true);
	table_end_cell(table);
}

void put_line_label(struct buffer *out, struct source_line line)
{
	put_shown(out, path_file_name(line.file));
	put_format(out, ":%u", line.line);
}

void put_origin_label(struct buffer *out, struct source_origin origin)
{
	put_line_label(out, origin.line);
	if (origin.own_line.file && !source_lines_match(origin.line, origin.own_line)) {
		put_plain(out, " from ");
		put_line_label(out, origin.own_line);
	}
}

void table_origin_label(struct table_printer *table, struct source_origin origin)
{
	if (!origin.line.file) {
		table_unknown(table);
		return;
	}
	put_origin_label(table_begin_cell(table), origin);
	table_end_cell(table);
}

void table_line_label(struct table_printer *table, struct source_line line)
{
	table_origin_label(table, (struct source_origin){ .line = line });
}
