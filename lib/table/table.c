/* SPDX-License-Identifier: MIT */
#include "table/table.h"

#include <stdio.h>

#include "base/words.h"

static bool is_for_people(const struct result_table *table)
{
	return table->document && format_is_for_people(table->document->format);
}

static bool is_wanted(const struct result_table *table, const struct table_column *column)
{
	struct word rest = word_of(table->chosen);

	if (is_for_people(table))
		return column->about.heading;
	if (!table->chosen)
		return column->about.name && !column->about.is_extra;
	while (rest.text)
		if (word_is(word_split(&rest, ' '), column->name))
			return true;
	return false;
}

bool table_describe(struct result_table *table, struct column_description about)
{
	struct table_column *column = &table->columns[table->column_count++];

	column->about = about;
	if (about.name)
		snprintf(column->name, sizeof(column->name), "%s%s",
			 about.prefix ? about.prefix : "", about.name);
	if (table->sorted_by && strcmp(column->name, table->sorted_by) == 0)
		column->about.importance = ESSENTIAL;
	column->is_described = true;
	column->is_wanted = is_wanted(table, column);
	return column->is_wanted && !table->is_blank;
}

static void take_label(struct buffer *out, struct result_table *table)
{
	buffer_put(out, table->label.data, table->label.size);
	table->label.size = 0;
}

static void put_for_people(struct result_table *table, const struct column_description *about,
			   struct cell cell)
{
	struct buffer *out = &table->grid.cells;

	if (about->type == CELL_TEXT)
		put_shown(out, cell.text);
	else if (about->type == CELL_WRITTEN)
		take_label(out, table);
	else if (about->unit == UNIT_SHARE)
		put_format(out, "%.2f%%", 100 * cell.real);
	else if (about->type == CELL_REAL)
		put_format(out, "%.1f", cell.real);
	else if (about->type == CELL_ADDRESS)
		put_hex(out, cell.word);
	else if (about->type == CELL_ID)
		put_signed(out, (int64_t)cell.word);
	else if (about->type == CELL_BOOLEAN)
		put_plain(out, cell.word ? "yes" : "no");
	else if (about->unit != UNIT_NANOSECONDS)
		put_grouped(out, cell.word);
	else {
		put_grouped(out, cell.word / NS_PER_MS);
		put_format(out, ".%02u", (unsigned)(cell.word % NS_PER_MS * 100 / NS_PER_MS));
	}
}

/* As CSV has it. JSON differs only in its texts and addresses. */
static void put_for_programs(struct buffer *out, struct result_table *table, enum cell_type type,
			     struct cell cell)
{
	if (type == CELL_COUNT || type == CELL_TIME)
		put_decimal(out, cell.word);
	else if (type == CELL_TEXT)
		put_csv_field(out, cell.text);
	else if (type == CELL_WRITTEN)
		take_label(out, table);
	else if (type == CELL_ID)
		put_signed(out, (int64_t)cell.word);
	else if (type == CELL_ADDRESS)
		put_hex(out, cell.word);
	else if (type == CELL_REAL)
		put_format(out, "%.9g", cell.real);
	else
		put_plain(out, cell.word ? "true" : "false");
}

static void put_as_json(struct json *json, const char *key, struct result_table *table,
			enum cell_type type, struct cell cell)
{
	if (!cell.is_known) {
		json_null(json, key);
	} else if (type == CELL_TEXT) {
		json_string(json, key, cell.text);
	} else if (type == CELL_ADDRESS) {
		json_hex(json, key, cell.word);
	} else {
		json_key(json, key);
		put_for_programs(json->out, table, type, cell);
	}
}

static void add_to_array(struct result_table *table, struct table_column *column, struct cell cell)
{
	struct json json = { .out = &column->array, .needs_comma = table->rows };

	/* As json_shown(), with no allocation for each cell. */
	if (cell.is_known && column->about.type == CELL_TEXT) {
		table->label.size = 0;
		put_shown(&table->label, cell.text);
		cell.text = buffer_text(&table->label);
	}
	put_as_json(&json, NULL, table, column->about.type, cell);
}

void table_print_cell(struct result_table *table, struct table_column *column, struct cell cell)
{
	struct json *json = &table->json;

	if (!table->document) {
		add_to_array(table, column, cell);
	} else if (table->document->format == FORMAT_CSV) {
		if (table->cells_in_row++)
			buffer_put(json->out, ",", 1);
		if (cell.is_known)
			put_for_programs(json->out, table, column->about.type, cell);
	} else if (table_is_json(table)) {
		if (!table->cells_in_row++) {
			json_break_line(json);
			json_open(json, NULL, '{');
		}
		put_as_json(json, column->name, table, column->about.type, cell);
	} else {
		if (cell.is_known)
			put_for_people(table, &column->about, cell);
		else
			put_plain(&table->grid.cells, table->grid.unknown_text);
		column->has_known_cell |= cell.is_known;
		table->grid.cells.failed |=
			!array_append(&table->grid.cell_ends, table->grid.cells.size);
	}
}

void table_begin(struct result_table *table, const struct document *document,
		 struct symbolizer *symbolizer)
{
	*table = (struct result_table){ .document = document,
					.symbolizer = symbolizer,
					.json.out = document->format == FORMAT_CSV
							    ? &table->first_row
							    : document_bytes(document),
					.grid.unknown_text = "-" };
	if (table_is_json(table))
		json_open(&table->json, NULL, '[');
}

static void put_header_and_first_row(struct result_table *table)
{
	struct buffer *out = document_bytes(table->document);
	const char *separator = "";

	for (size_t i = 0; i < table->column_count; i++) {
		if (table->columns[i].is_wanted) {
			put_format(out, "%s%s", separator, table->columns[i].name);
			separator = ",";
		}
	}
	put_plain(out, "\n");
	buffer_put(out, table->first_row.data, table->first_row.size);
	table->json.out = out;
}

void table_end_row(struct result_table *table)
{
	if (table->json.out == &table->first_row)
		put_header_and_first_row(table);
	if (table->cells_in_row) {
		if (table_is_json(table))
			json_close(&table->json, '}');
		else
			put_plain(table->json.out, "\n");
		sink_pass_on(table->document->sink);
	}
	table->rows += !table->is_blank;
	table->is_blank = false;
	table->next_column = table->cells_in_row = 0;
}

void table_end(struct result_table *table)
{
	struct buffer *out = document_bytes(table->document);

	out->failed |= table->label.failed || table->first_row.failed;
	if (table_is_json(table))
		put_plain(out, "\n]\n");
	else if (is_for_people(table) && table->column_count)
		text_grid_print(&table->grid, table->columns, table->column_count, table->document);
	text_grid_free(&table->grid);
	buffer_free(&table->first_row);
	buffer_free(&table->label);
}

void bar_column(struct result_table *table, uint64_t part, uint64_t whole)
{
	static const char longest[] = "##########";
	const struct document *document = table->document;
	double share = whole ? ratio_of(min_u64(part, whole), whole) : 0;
	size_t length = (size_t)((double)strlen(longest) * share + 0.5);

	if (document->format == FORMAT_TEXT && document->sink->is_terminal)
		TEXT_COLUMN(table, NULL, longest + strlen(longest) - length, SHOWN("", DETAIL),
			    .is_own_text = true);
}

struct buffer *table_begin_remark(struct result_table *table)
{
	struct text_grid *grid = &table->grid;
	const struct table_remark remark = { .row = table->rows, .start = grid->remark_text.size };

	grid->cells.failed |= !array_append(&grid->remarks, remark);
	return &grid->remark_text;
}

void table_put_arrays(struct result_table *table, struct json *json)
{
	for (size_t i = 0; i < table->column_count; i++) {
		struct table_column *column = &table->columns[i];

		if (!column->is_wanted)
			continue;
		json_open(json, column->name, '[');
		buffer_put(json->out, column->array.data, column->array.size);
		json_close(json, ']');
		json->out->failed |= column->array.failed;
		buffer_free(&column->array);
	}
	json->out->failed |= table->label.failed;
	buffer_free(&table->label);
	*table = (struct result_table){ 0 };
}

void table_put_object(struct result_table *table, struct json *json, const char *key)
{
	json_open(json, key, '{');
	table_put_arrays(table, json);
	json_close(json, '}');
}
