/* SPDX-License-Identifier: MIT */
#include "table.h"

#include <pebt/recording.h>

#include "base/numbers.h"
#include "console.h"

enum {
	BAR_WIDTH = 10,
	MAX_TEXT_COLUMNS = 32,
	/* One long C++ name should not push every other row off the screen. */
	MAX_PADDED_WIDTH = 60,
};

static struct buffer *begin_cell(struct table_printer *table)
{
	size_t column = table->cell_count % table->column_count;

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

static void end_cell(struct table_printer *table)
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
		 const struct table_column *columns, size_t column_count)
{
	*table = (struct table_printer){ .format = format,
					 .columns = columns,
					 .column_count = column_count,
					 .json.out = results() };
	if (format == FORMAT_JSON)
		put_plain(results(), "[");
	for (size_t i = 0; format != FORMAT_JSON && i < column_count; i++)
		table_text(table, columns[i].name);
}

void table_unknown(struct table_printer *table)
{
	static const char *const words[] = {
		[FORMAT_TEXT] = "-", [FORMAT_CSV] = "", [FORMAT_JSON] = "null"
	};

	put_plain(begin_cell(table), words[table->format]);
	end_cell(table);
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
	writers[table->format](begin_cell(table), text);
	end_cell(table);
}

void table_number(struct table_printer *table, bool known, uint64_t value)
{
	if (!known) {
		table_unknown(table);
		return;
	}
	(table->format == FORMAT_TEXT ? put_grouped : put_decimal)(begin_cell(table), value);
	end_cell(table);
}

void table_address(struct table_printer *table, bool known, uint64_t value)
{
	const char *quote = table->format == FORMAT_JSON ? "\"" : "";
	struct buffer *out;

	if (!known) {
		table_unknown(table);
		return;
	}
	out = begin_cell(table);
	put_plain(out, quote);
	put_hex(out, value);
	put_plain(out, quote);
	end_cell(table);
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
		put_format(begin_cell(table), "%.9g", ratio);
	else if (is_share)
		put_format(begin_cell(table), "%.2f%%", 100 * ratio);
	else
		put_format(begin_cell(table), "%.1f", ratio);
	end_cell(table);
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
	struct buffer *out = begin_cell(table);
	double length = whole ? BAR_WIDTH * (double)min_u64(part, whole) / (double)whole : 0;

	for (int i = 0; i < (int)(length + 0.5); i++)
		put_plain(out, "#");
	end_cell(table);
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

static void print_cell(const struct table_printer *table, size_t cell, const size_t *widths)
{
	size_t column = cell % table->column_count;
	struct pebt_bytes text = cell_at(table, cell);
	int padding = (int)(widths[column] - min_u64(width_of(text), widths[column]));
	bool right = table->columns[column].is_numeric, last = column + 1 == table->column_count;

	put_format(results(), "%*s", (column ? 2 : 0) + (right ? padding : 0), "");
	buffer_put(results(), text.data, text.size);
	put_format(results(), "%*s", right || last ? 0 : padding, "");
}

static void print_text(const struct table_printer *table)
{
	size_t widths[MAX_TEXT_COLUMNS] = { 0 };
	bool bold = results_may_have_colour();

	for (size_t cell = 0; cell < table->cell_count; cell++) {
		size_t *width = &widths[cell % table->column_count];

		*width = max_u64(*width, min_u64(width_of(cell_at(table, cell)), MAX_PADDED_WIDTH));
	}
	for (size_t first = 0; first < table->cell_count && results_pass_on();
	     first += table->column_count) {
		put_plain(results(), bold && !first ? "\033[1m" : "");
		for (size_t column = 0; column < table->column_count; column++)
			print_cell(table, first + column, widths);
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
