/* SPDX-License-Identifier: MIT */
#include "render/page/data/columns.h"

#include <string.h>

static struct json next_cell(struct columns *table, const char *name)
{
	struct page_column *column;

	if (table->next && table->next == table->count && strcmp(name, table->items->name) == 0)
		table->next = 0;
	if (table->next == table->count)
		table->items[table->count++].name = name;
	column = &table->items[table->next++];
	return (struct json){ .out = &column->cells, .needs_comma = column->cells.size };
}

void column_number_if(struct columns *table, const char *name, bool known, uint64_t value)
{
	struct json cell = next_cell(table, name);

	json_number_if(&cell, NULL, known, value);
}

void column_number(struct columns *table, const char *name, uint64_t value)
{
	column_number_if(table, name, true, value);
}

void column_reference(struct columns *table, const char *name, uint32_t row)
{
	column_number_if(table, name, row != KEY_NONE, row);
}

void column_flag(struct columns *table, const char *name, bool value)
{
	struct json cell = next_cell(table, name);

	json_bool(&cell, NULL, value);
}

void column_address(struct columns *table, const char *name, uint64_t value)
{
	struct json cell = next_cell(table, name);

	json_hex(&cell, NULL, value);
}

void column_real(struct columns *table, const char *name, double value)
{
	struct json cell = next_cell(table, name);

	json_real(&cell, NULL, value);
}

static void put_shown_string(struct json *json, const char *key, const char *text,
			     struct buffer *scratch)
{
	if (!text) {
		json_null(json, key);
		return;
	}
	buffer_clear(scratch);
	put_shown(scratch, text);
	buffer_put_string(scratch, "");
	json->out->failed |= scratch->failed;
	json_string(json, key, scratch->failed ? "" : (const char *)scratch->data);
}

void column_text(struct columns *table, const char *name, const char *text)
{
	struct json cell = next_cell(table, name);

	put_shown_string(&cell, NULL, text, &table->scratch);
}

void json_shown(struct json *json, const char *key, const char *text)
{
	struct buffer scratch = { 0 };

	put_shown_string(json, key, text, &scratch);
	buffer_free(&scratch);
}

void columns_finish(struct columns *table, struct json *json, const char *key)
{
	json_open(json, key, '{');
	for (struct page_column *column = table->items; column < table->items + table->count;
	     column++) {
		json_open(json, column->name, '[');
		buffer_put(json->out, column->cells.data, column->cells.size);
		json_close(json, ']');
		json->out->failed |= column->cells.failed;
		buffer_free(&column->cells);
	}
	json_close(json, '}');
	buffer_free(&table->scratch);
	*table = (struct columns){ 0 };
}
