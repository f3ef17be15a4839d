/* SPDX-License-Identifier: MIT */

#include "render/text/table.h"

#include <math.h>

#include "base/numbers.h"

enum {
	BAR_WIDTH = 10,
};

struct buffer *table_begin_cell(struct table_printer *table)
{
	size_t column = table->cell_count % table->column_count;

	table->known_columns |= UINT64_C(1) << column;
	if (format_is_for_people(table->format))
		return &table->cells;
	if (table->format == FORMAT_CSV) {
		put_plain(document_bytes(table->document), column ? "," : "");
		return document_bytes(table->document);
	}
	if (!column) {
		put_plain(document_bytes(table->document), table->cell_count ? ",\n" : "\n");
		table->json.needs_comma = false;
		json_open(&table->json, NULL, '{');
	}
	json_key(&table->json, table->columns[column].name);
	return document_bytes(table->document);
}

void table_end_cell(struct table_printer *table)
{
	bool ends_row = ++table->cell_count % table->column_count == 0;

	if (format_is_for_people(table->format)) {
		table->cells.failed |= !array_append(&table->cell_ends, table->cells.size);
	} else if (ends_row) {
		put_plain(document_bytes(table->document),
			  table->format == FORMAT_CSV ? "\n" : "}");
		sink_pass_on(table->document->sink);
	}
}

void table_begin(struct table_printer *table, const struct document *document,
		 const struct table_column *columns)
{
	enum output_format format = document->format;

	*table = (struct table_printer){ .document = document,
					 .format = format,
					 .columns = columns,
					 .json.out = document_bytes(document),
					 .unknown_text = format == FORMAT_CSV    ? ""
							 : format == FORMAT_JSON ? "null"
										 : "-" };
	while (columns[table->column_count].name)
		table->column_count++;
	if (format == FORMAT_JSON)
		put_plain(document_bytes(table->document), "[");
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
	if (!text) {
		table_unknown(table);
		return;
	}
	(table->format == FORMAT_CSV    ? put_csv_field
	 : table->format == FORMAT_JSON ? put_json_string
					: put_shown)(table_begin_cell(table), text);
	table_end_cell(table);
}

void table_number(struct table_printer *table, bool known, uint64_t value)
{
	if (!known) {
		table_unknown(table);
		return;
	}
	(format_is_for_people(table->format) ? put_grouped : put_decimal)(table_begin_cell(table),
									  value);
	table_end_cell(table);
}

void table_id(struct table_printer *table, bool known, int64_t value)
{
	if (!known) {
		table_unknown(table);
		return;
	}
	put_signed(table_begin_cell(table), value);
	table_end_cell(table);
}

void table_events(struct table_printer *table, uint64_t value)
{
	struct buffer *out = table_begin_cell(table);

	put_grouped(out, table->counts_nanoseconds ? value / NS_PER_MS : value);
	if (table->counts_nanoseconds)
		put_format(out, ".%02u", (unsigned)(value % NS_PER_MS * 100 / NS_PER_MS));
	table_end_cell(table);
}

struct buffer *table_begin_remark(struct table_printer *table)
{
	table->cells.failed |= !array_append(
		&table->remarks, ((struct table_remark){ .cell = table->cell_count,
							 .start = table->remark_text.size }));
	return &table->remark_text;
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

static void put_real(struct table_printer *table, double ratio, bool is_share)
{
	if (!isfinite(ratio)) {
		table_unknown(table);
		return;
	}
	if (!format_is_for_people(table->format))
		put_format(table_begin_cell(table), "%.9g", ratio);
	else if (is_share)
		put_format(table_begin_cell(table), "%.2f%%", 100 * ratio);
	else
		put_format(table_begin_cell(table), "%.1f", ratio);
	table_end_cell(table);
}

void table_share(struct table_printer *table, uint64_t part, uint64_t whole)
{
	put_real(table, whole ? (double)part / (double)whole : NAN, true);
}

void table_mean(struct table_printer *table, uint64_t sum, uint64_t whole)
{
	put_real(table, whole ? (double)sum / (double)whole : NAN, false);
}

void table_real_share(struct table_printer *table, double share)
{
	put_real(table, share, true);
}

void table_real(struct table_printer *table, double value)
{
	put_real(table, value, false);
}

void table_bool(struct table_printer *table, bool value)
{
	put_plain(table_begin_cell(table), value ? "true" : "false");
	table_end_cell(table);
}

void table_bar(struct table_printer *table, uint64_t part, uint64_t whole)
{
	double length = whole ? (double)min_u64(part, whole) / (double)whole : 0;

	if (table->format == FORMAT_HTML) {
		table_number(table, true, (uint64_t)(100 * length));
	} else if (table->format == FORMAT_TEXT && table->document->sink->is_terminal) {
		put_format(table_begin_cell(table), "%.*s", (int)(BAR_WIDTH * length + 0.5),
			   "##########");
		table_end_cell(table);
	} else {
		table_unknown(table);
	}
}

void table_end(struct table_printer *table)
{
	if (table->format == FORMAT_JSON)
		put_plain(document_bytes(table->document), "\n]\n");
	else if (table->cells.failed || table->remark_text.failed)
		document_bytes(table->document)->failed = true;
	else if (table->format == FORMAT_TEXT)
		table_print_text(table);
	else if (table->format == FORMAT_MARKDOWN)
		table_print_markdown(table);
	else if (table->format == FORMAT_HTML)
		table_print_html(table);
	array_free(&table->marks);
	array_free(&table->remarks);
	buffer_free(&table->remark_text);
	buffer_free(&table->cells);
	array_free(&table->cell_ends);
}
