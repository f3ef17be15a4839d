/* SPDX-License-Identifier: MIT */
#include "render/text/table_layout.h"

#include <inttypes.h>
#include <pebt/recording.h>

enum {
	COLUMN_GAP = 2,
	/* One long C++ name should not push every other row off the screen. */
	MAX_PADDED_WIDTH = 60,
};

static bool is_shown(const struct table_printer *table, size_t column)
{
	return !table->columns[column].is_optional || table->known_columns >> column & 1;
}

static struct pebt_bytes cell_at(const struct table_printer *table, size_t cell)
{
	size_t start = cell ? table->cell_ends.items[cell - 1] : 0;

	return (struct pebt_bytes){ .data = table->cells.data + start,
				    .size = table->cell_ends.items[cell] - start };
}

static size_t width_of(struct pebt_bytes text)
{
	size_t width = 0;

	for (size_t i = 0; i < text.size; i++)
		width += (text.data[i] & 0xc0) != 0x80;
	return width;
}

/* Padding is written only when something follows it, so that no line ends in spaces. */
static void print_row(const struct table_printer *table, size_t first_cell, const size_t *widths)
{
	size_t owed = 0;

	for (size_t column = 0; column < table->column_count; column++) {
		struct pebt_bytes text = cell_at(table, first_cell + column);
		size_t padding = widths[column] - min_u64(width_of(text), widths[column]);
		bool right = table->columns[column].is_numeric;

		if (!is_shown(table, column))
			continue;
		owed += right ? padding : 0;
		if (text.size) {
			put_format(document_bytes(table->document), "%*s", (int)owed, "");
			buffer_put(document_bytes(table->document), text.data, text.size);
			owed = 0;
		}
		owed += (right ? 0 : padding) + COLUMN_GAP;
	}
}

static void print_remark(const struct table_printer *table, size_t number)
{
	size_t start = table->remarks.items[number].start;
	size_t end = number + 1 < table->remarks.count ? table->remarks.items[number + 1].start
						       : table->remark_text.size;

	buffer_put(document_bytes(table->document), table->remark_text.data + start, end - start);
}

void table_print_text(const struct table_printer *table)
{
	size_t remark = 0;
	size_t widths[MAX_TABLE_COLUMNS] = { 0 };
	bool bold = table->document->sink->may_have_colour;

	for (size_t cell = 0; cell < table->cell_count; cell++) {
		size_t *width = &widths[cell % table->column_count];

		*width = max_u64(*width, min_u64(width_of(cell_at(table, cell)), MAX_PADDED_WIDTH));
	}
	for (size_t first = 0; first < table->cell_count && sink_pass_on(table->document->sink);
	     first += table->column_count) {
		if (remark < table->remarks.count && table->remarks.items[remark].cell == first)
			print_remark(table, remark++);
		put_plain(document_bytes(table->document), bold && !first ? "\033[1m" : "");
		print_row(table, first, widths);
		put_plain(document_bytes(table->document), bold && !first ? "\033[0m\n" : "\n");
	}
}

/* `scratch` is used for a NUL-terminated copy of the cell. */
static void put_cell(const struct table_printer *table, size_t cell, struct buffer *scratch,
		     void (*put)(struct buffer *out, const char *text))
{
	struct pebt_bytes text = cell_at(table, cell);

	buffer_clear(scratch);
	buffer_put(scratch, text.data, text.size);
	buffer_put_string(scratch, "");
	document_bytes(table->document)->failed |= scratch->failed;
	put(document_bytes(table->document), scratch->failed ? "" : (const char *)scratch->data);
}

void table_print_markdown(const struct table_printer *table)
{
	struct buffer scratch = { 0 };

	put_plain(document_bytes(table->document), "\n");
	for (size_t first = 0; first < table->cell_count; first += table->column_count) {
		for (size_t column = 0; column < table->column_count; column++) {
			const struct table_column *kind = &table->columns[column];

			if (!is_shown(table, column))
				continue;
			put_plain(document_bytes(table->document), "| ");
			put_cell(table, first + column, &scratch,
				 !first || kind->is_numeric || kind->is_own_text
					 ? put_plain
					 : put_markdown_code);
			put_plain(document_bytes(table->document), " ");
		}
		put_plain(document_bytes(table->document), "|\n");
		for (size_t column = 0; !first && column < table->column_count; column++)
			if (is_shown(table, column))
				put_plain(document_bytes(table->document),
					  table->columns[column].is_numeric ? "|--:" : "|:--");
		put_plain(document_bytes(table->document), first ? "" : "|\n");
	}
	buffer_free(&scratch);
}
