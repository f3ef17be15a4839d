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

struct function_key {
	uint64_t object, start;
};

static struct function_key key_of(const struct site *site)
{
	return (struct function_key){ site->object
					      ? hash_bytes(0, site->object, strlen(site->object))
					      : 0,
				      site->symbol ? site->symbol->span.address : site->address };
}

uint32_t page_list_function(struct key_table *functions, const struct site *start)
{
	struct function_key key = key_of(start);

	return key_table_add(functions, &key);
}

void table_mark_site(struct table_printer *table, const struct site *site, const uint64_t *block)
{
	struct function_key key;
	uint32_t function;

	if (!table->functions || !site->has_address)
		return;
	key = key_of(site);
	function = key_table_find(table->functions, &key);
	if (function != KEY_NONE)
		table->cells.failed |= !array_append(
			&table->marks, ((struct table_mark){ table->cell_count, function, !block,
							     block ? *block : 0 }));
}

void table_site_label(struct table_printer *table, struct symbolizer *symbolizer,
		      const struct site *site)
{
	table_mark_site(table, site, NULL);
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
