/* SPDX-License-Identifier: MIT */
#include "export/firefox/table.h"

#include <inttypes.h>

static size_t width_of(const struct firefox_table *table)
{
	size_t width = 0;

	for (const struct firefox_column *column = table->columns; column->name; column++)
		width += !column->constant;
	return width;
}

uint32_t firefox_table_add(struct firefox_table *table, const int64_t *values)
{
	for (size_t i = 0, width = width_of(table); i < width; i++)
		table->failed |= !array_append(&table->values, values[i]);
	return table->count++;
}

void put_firefox_table(struct sink *sink, const char *name, const struct firefox_table *table)
{
	struct buffer *out = &sink->bytes;
	size_t width = width_of(table), place = 0;

	out->failed |= table->failed;
	put_format(out, "\"%s\":{", name);
	for (const struct firefox_column *column = table->columns; column->name; column++) {
		put_format(out, "\"%s\":[", column->name);
		for (size_t row = 0; row < table->count && sink_pass_on(sink) && !table->failed;
		     row++) {
			put_plain(out, row ? "," : "");
			if (column->constant)
				put_plain(out, column->constant);
			else if (table->values.items[row * width + place] == NO_VALUE)
				put_plain(out, "null");
			else
				put_signed(out, table->values.items[row * width + place]);
		}
		put_plain(out, "],");
		place += !column->constant;
	}
	put_format(out, "\"length\":%" PRIu32 "},\n", table->count);
}
