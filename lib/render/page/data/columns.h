/* SPDX-License-Identifier: MIT */
/* Writes a table as a JSON object of arrays, one for each column, which compresses far better than
 * rows. */
#ifndef RENDER_PAGE_DATA_COLUMNS_H
#define RENDER_PAGE_DATA_COLUMNS_H

#include "base/key_table.h"
#include "render/text/json.h"

enum {
	MAX_PAGE_COLUMNS = 16
};

struct page_column {
	const char *name;
	struct buffer cells;
};

/* Zeroed, it is empty. The first row names at most MAX_PAGE_COLUMNS, and each row must fill them in
 * that order. */
struct columns {
	struct page_column items[MAX_PAGE_COLUMNS];
	size_t count, next;
	struct buffer scratch;
};

void column_number(struct columns *table, const char *name, uint64_t value);
void column_flag(struct columns *table, const char *name, bool value);
void column_address(struct columns *table, const char *name, uint64_t value);

/* These give null: for what is not known, for a real that is not finite, for KEY_NONE and for NULL.
 */
void column_number_if(struct columns *table, const char *name, bool known, uint64_t value);
void column_real(struct columns *table, const char *name, double value);
void column_reference(struct columns *table, const char *name, uint32_t row);
void column_text(struct columns *table, const char *name, const char *text);

/* Writes the table and frees it, which leaves it empty. Any lack of memory goes to the JSON's
 * buffer. */
void columns_finish(struct columns *table, struct json *json, const char *key);

/* As json_string(), of the text as put_shown() gives it, so that no name can reorder its line. */
void json_shown(struct json *json, const char *key, const char *text);

#endif
