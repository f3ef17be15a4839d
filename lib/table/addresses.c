/* SPDX-License-Identifier: MIT */
#include "table/addresses.h"

static bool has_name(const struct symbolized *where)
{
	return where->symbol && *where->symbol->name;
}

void address_columns(struct result_table *table, const char *prefix, const struct symbolized *where)
{
	TEXT_COLUMN(table, "object", where->object, .prefix = prefix);
	ADDRESS_COLUMN(table, "addr", where->has_address, where->address, .prefix = prefix);
	TEXT_COLUMN(table, "addr_kind", where->has_address ? address_kind_name(where->kind) : NULL,
		    .prefix = prefix);
	symbol_columns(table, prefix, where);
}

void symbol_columns(struct result_table *table, const char *prefix, const struct symbolized *where)
{
	TEXT_COLUMN(table, "symbol", symbolizer_name(table->symbolizer, where->symbol),
		    .prefix = prefix);
	COUNT_COLUMN(table, "offset", has_name(where), where->address - where->symbol->span.address,
		     .prefix = prefix);
}

void line_columns(struct result_table *table, const char *prefix, struct source_line line)
{
	TEXT_COLUMN(table, "file", line.file, .prefix = prefix);
	COUNT_COLUMN(table, "line", line.file, line.line, .prefix = prefix);
}

void inlining_columns(struct result_table *table, const char *prefix, struct source_origin origin)
{
	TEXT_COLUMN(table, "inlined", symbolizer_demangle(table->symbolizer, origin.inlined),
		    .prefix = prefix);
	TEXT_COLUMN(table, "own_file", origin.own_line.file, .prefix = prefix);
	COUNT_COLUMN(table, "own_line", origin.own_line.file, origin.own_line.line,
		     .prefix = prefix);
}

void put_function_label(struct buffer *out, struct symbolizer *symbolizer, const char *name)
{
	const char *whole = symbolizer_demangle(symbolizer, name);

	if (whole)
		put_shown(out, symbolizer_label(symbolizer, whole));
}

void put_address_label(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where, bool with_object)
{
	if (!where)
		return;
	if (has_name(where)) {
		put_function_label(out, symbolizer, where->symbol->name);
		if (where->address > where->symbol->span.address) {
			put_plain(out, "+");
			put_hex(out, where->address - where->symbol->span.address);
		}
	} else if (where->has_address) {
		put_plain(out, where->kind == ADDRESS_OFFSET ? "offset " : "");
		put_hex(out, where->address);
	}
	if (with_object && (where->object || !has_name(where))) {
		put_plain(out, where->has_address ? " (" : "(");
		put_shown(out, where->object ? path_file_name(where->object) : "unmapped");
		put_plain(out, ")");
	}
}

void put_line_label(struct buffer *out, struct source_line line)
{
	if (!line.file)
		return;
	put_shown(out, path_file_name(line.file));
	put_format(out, ":%u", line.line);
}

void put_origin_label(struct buffer *out, struct source_origin origin)
{
	put_line_label(out, origin.line);
	if (origin.line.file && origin.own_line.file &&
	    !source_lines_match(origin.line, origin.own_line)) {
		put_plain(out, " from ");
		put_line_label(out, origin.own_line);
	}
}
