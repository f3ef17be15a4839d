/* SPDX-License-Identifier: MIT */
#include "table.h"

#include <pebt/recording.h>

#include "base/numbers.h"
#include "console.h"

enum {
	BAR_WIDTH = 10,
	COLUMN_GAP = 2,
	MAX_COLUMNS = 64,
	/* One long C++ name should not push every other row off the screen. */
	MAX_PADDED_WIDTH = 60,
};

struct buffer *table_begin_cell(struct table_printer *table)
{
	size_t column = table->cell_count % table->column_count;

	table->known_columns |= UINT64_C(1) << column;
	if (table->format == FORMAT_TEXT)
		return &table->cells;
	if (table->format == FORMAT_CSV) {
		put_plain(results(), column ? "," : "");
		return results();
	}
	if (!column) {
		put_plain(results(), table->cell_count ? ",\n" : "\n");
		table->json.needs_comma = false;
		json_open(&table->json, NULL, '{');
	}
	json_key(&table->json, table->columns[column].name);
	return results();
}

void table_end_cell(struct table_printer *table)
{
	bool ends_row = ++table->cell_count % table->column_count == 0;

	if (table->format == FORMAT_TEXT) {
		table->cells.failed |= !array_append(&table->cell_ends, table->cells.size);
	} else if (ends_row) {
		put_plain(results(), table->format == FORMAT_CSV ? "\n" : "}");
		results_pass_on();
	}
}

void table_begin(struct table_printer *table, enum output_format format,
		 const struct table_column *columns)
{
	static const char *const unknown[] = {
		[FORMAT_TEXT] = "-", [FORMAT_CSV] = "", [FORMAT_JSON] = "null"
	};

	*table = (struct table_printer){ .format = format,
					 .columns = columns,
					 .json.out = results(),
					 .unknown_text = unknown[format] };
	while (columns[table->column_count].name)
		table->column_count++;
	if (format == FORMAT_JSON)
		put_plain(results(), "[");
	for (size_t i = 0; format != FORMAT_JSON && i < table->column_count; i++)
		table_text(table, columns[i].name);
	table->known_columns = 0;
}

void table_unknown(struct table_printer *table)
{
	uint64_t known = table->known_columns;

	put_plain(table_begin_cell(table), table->unknown_text);
	table_end_cell(table);
	table->known_columns = known;
}

void table_text(struct table_printer *table, const char *text)
{
	static void (*const writers[])(struct buffer *,
				       const char *) = { [FORMAT_TEXT] = put_shown,
							 [FORMAT_CSV] = put_csv_field,
							 [FORMAT_JSON] = put_json_string };

	if (!text) {
		table_unknown(table);
		return;
	}
	writers[table->format](table_begin_cell(table), text);
	table_end_cell(table);
}

void table_number(struct table_printer *table, bool known, uint64_t value)
{
	if (!known) {
		table_unknown(table);
		return;
	}
	(table->format == FORMAT_TEXT ? put_grouped : put_decimal)(table_begin_cell(table), value);
	table_end_cell(table);
}

void table_address(struct table_printer *table, bool known, uint64_t value)
{
	const char *quote = table->format == FORMAT_JSON ? "\"" : "";
	struct buffer *out;

	if (!known) {
		table_unknown(table);
		return;
	}
	out = table_begin_cell(table);
	put_plain(out, quote);
	put_hex(out, value);
	put_plain(out, quote);
	table_end_cell(table);
}

static void put_ratio(struct table_printer *table, uint64_t part, uint64_t whole, bool is_share)
{
	double ratio;

	if (!whole) {
		table_unknown(table);
		return;
	}
	ratio = (double)part / (double)whole;
	if (table->format != FORMAT_TEXT)
		put_format(table_begin_cell(table), "%.9g", ratio);
	else if (is_share)
		put_format(table_begin_cell(table), "%.2f%%", 100 * ratio);
	else
		put_format(table_begin_cell(table), "%.1f", ratio);
	table_end_cell(table);
}

void table_share(struct table_printer *table, uint64_t part, uint64_t whole)
{
	put_ratio(table, part, whole, true);
}

void table_mean(struct table_printer *table, uint64_t sum, uint64_t whole)
{
	put_ratio(table, sum, whole, false);
}

void table_bar(struct table_printer *table, uint64_t part, uint64_t whole)
{
	double length = whole ? BAR_WIDTH * (double)min_u64(part, whole) / (double)whole : 0;

	if (!results_go_to_terminal()) {
		table_unknown(table);
		return;
	}
	put_format(table_begin_cell(table), "%.*s", (int)(length + 0.5), "##########");
	table_end_cell(table);
}

static struct pebt_bytes cell_at(const struct table_printer *table, size_t cell)
{
	size_t start = cell ? table->cell_ends.items[cell - 1] : 0;

	return (struct pebt_bytes){ table->cells.data + start,
				    table->cell_ends.items[cell] - start };
}

static size_t width_of(struct pebt_bytes text)
{
	size_t width = 0;

	for (size_t i = 0; i < text.size; i++)
		width += (text.data[i] & 0xc0) != 0x80;
	return width;
}

/* Spaces are owed until something follows them, so that no line ends in any. */
static void print_row(const struct table_printer *table, size_t first_cell, const size_t *widths)
{
	size_t owed = 0;

	for (size_t column = 0; column < table->column_count; column++) {
		struct pebt_bytes text = cell_at(table, first_cell + column);
		size_t padding = widths[column] - min_u64(width_of(text), widths[column]);
		bool right = table->columns[column].is_numeric;

		if (table->columns[column].is_optional && !(table->known_columns >> column & 1))
			continue;
		owed += right ? padding : 0;
		if (text.size) {
			put_format(results(), "%*s", (int)owed, "");
			buffer_put(results(), text.data, text.size);
			owed = 0;
		}
		owed += (right ? 0 : padding) + COLUMN_GAP;
	}
}

static void print_text(const struct table_printer *table)
{
	size_t widths[MAX_COLUMNS] = { 0 };
	bool bold = results_may_have_colour();

	for (size_t cell = 0; cell < table->cell_count; cell++) {
		size_t *width = &widths[cell % table->column_count];

		*width = max_u64(*width, min_u64(width_of(cell_at(table, cell)), MAX_PADDED_WIDTH));
	}
	for (size_t first = 0; first < table->cell_count && results_pass_on();
	     first += table->column_count) {
		put_plain(results(), bold && !first ? "\033[1m" : "");
		print_row(table, first, widths);
		put_plain(results(), bold && !first ? "\033[0m\n" : "\n");
	}
}

void table_end(struct table_printer *table)
{
	if (table->format == FORMAT_JSON)
		put_plain(results(), "\n]\n");
	else if (table->cells.failed)
		results()->failed = true;
	else if (table->format == FORMAT_TEXT)
		print_text(table);
	buffer_free(&table->cells);
	array_free(&table->cell_ends);
}
