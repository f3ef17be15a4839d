/* SPDX-License-Identifier: MIT */
#include "sites.h"

void table_site_fields(struct table_printer *table, struct symbolizer *symbolizer,
		       const struct site *site)
{
	table_text(table, site->object);
	table_address(table, site->has_address, site->address);
	table_text(table, site->has_address ? address_kind_name(site->kind) : NULL);
	table_symbol_fields(table, symbolizer, site);
}

void table_symbol_fields(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct site *site)
{
	const char *name = symbolizer_name(symbolizer, site->symbol);

	table_text(table, name);
	table_number(table, name, name ? site->address - site->symbol->span.address : 0);
}

void table_line_fields(struct table_printer *table, struct source_line line)
{
	table_text(table, line.file);
	table_number(table, line.file, line.line);
}

void put_site_label(struct buffer *out, struct symbolizer *symbolizer, const struct site *site,
		    bool with_object)
{
	const char *name = symbolizer_name(symbolizer, site->symbol);

	if (name) {
		put_shown(out, name);
		if (site->address > site->symbol->span.address) {
			put_plain(out, "+");
			put_hex(out, site->address - site->symbol->span.address);
		}
	} else if (site->has_address) {
		put_plain(out, site->kind == ADDRESS_OFFSET ? "offset " : "");
		put_hex(out, site->address);
	}
	if (with_object) {
		put_plain(out, site->has_address ? " (" : "(");
		put_shown(out, site->object ? path_file_name(site->object) : "unmapped");
		put_plain(out, ")");
	}
}

void table_site_label(struct table_printer *table, struct symbolizer *symbolizer,
		      const struct site *site)
{
	put_site_label(table_begin_cell(table), symbolizer, site, true);
	table_end_cell(table);
}

void table_line_label(struct table_printer *table, struct source_line line)
{
	struct buffer *out;

	if (!line.file) {
		table_unknown(table);
		return;
	}
	out = table_begin_cell(table);
	put_shown(out, path_file_name(line.file));
	put_format(out, ":%u", line.line);
	table_end_cell(table);
}
