/* SPDX-License-Identifier: MIT */
#include "sites.h"

void table_site_fields(struct table_printer *table, struct symbolizer *symbolizer,
		       const struct site *site, bool has_address)
{
	const char *name = symbolizer_name(symbolizer, site->symbol);

	table_text(table, site->object);
	table_address(table, has_address, site->address);
	table_text(table, has_address ? address_kind_name(site->kind) : NULL);
	table_text(table, name);
	table_number(table, name, name ? site->address - site->symbol->span.address : 0);
}

void table_site_label(struct table_printer *table, struct symbolizer *symbolizer,
		      const struct site *site, bool has_address)
{
	const char *name = symbolizer_name(symbolizer, site->symbol);
	const char *object = site->object ? path_file_name(site->object) : "unmapped";
	struct buffer label = { 0 };

	if (name) {
		put_plain(&label, name);
		if (site->address > site->symbol->span.address) {
			put_plain(&label, "+");
			put_hex(&label, site->address - site->symbol->span.address);
		}
	} else if (has_address) {
		put_plain(&label, site->kind == ADDRESS_OFFSET ? "offset " : "");
		put_hex(&label, site->address);
	}
	put_format(&label, label.size ? " (%s)" : "(%s)", object);
	buffer_put_string(&label, "");
	table_text(table, label.failed ? NULL : (const char *)label.data);
	buffer_free(&label);
}
