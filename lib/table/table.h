/* SPDX-License-Identifier: MIT */
/*
 * A table is described once, by code that has a statement for each column:
 *
 *	COUNT_COLUMN(table, "mispredicts", tally->predictions, tally->mispredicts,
 *		     SHOWN_IF_KNOWN("mispredicts", USEFUL));
 *
 * That gives its name, whether this row's cell is known, its value, and then any other members of
 * its column_description. Run that code for each row, and then call table_end_row(). The first row
 *settles the columns, so no statement may depend on the row for whether it runs. A value is worked
 *out only if the table's form has the column, and the cell is known.
 */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/key_table.h"
#include "table/column.h"
#include "table/document.h"
#include "table/json.h"

/* Lays out the tables that people read, as text or Markdown, and fits text to a terminal. */

/* A line of text above a row. */
struct table_remark {
	size_t row;
	size_t start; /* in `remark_text` */
};

/* The cells of the wanted columns, row by row, held back until their widths are known. */
struct text_grid {
	const char *unknown_text;
	struct buffer cells; /* as put_shown() gives them */
	ARRAY(size_t) cell_ends;
	ARRAY(struct table_remark) remarks;
	struct buffer remark_text;
};

void text_grid_print(const struct text_grid *grid, const struct table_column *columns, size_t count,
		     const struct document *document);
void text_grid_free(struct text_grid *grid);

struct symbolizer;

/*
 * Zeroed, it gathers a JSON array for each column, for table_put_arrays(). After table_begin(), it
 * prints to a document. export/parquet/ gives its columns room to hold their cells.
 */
struct result_table {
	struct symbolizer *symbolizer; /* for the columns that name addresses */
	const char *chosen;    /* names, with spaces between; NULL for all that are not extra */
	const char *sorted_by; /* the name of a column, which that makes essential; or NULL */
	bool is_blank;         /* set it for a first row that only describes the columns */
	struct buffer label;   /* where LABEL_COLUMN and LIST_COLUMN write their cell */

	struct table_column columns[MAX_TABLE_COLUMNS];
	size_t column_count, next_column, rows;

	const struct document *document;
	size_t cells_in_row;
	struct json json;        /* its `out` is where CSV goes too */
	struct buffer first_row; /* of CSV, which waits for its header */
	struct text_grid grid;
};

#define COUNT_COLUMN(table, name, known, value, ...)                                               \
	COLUMN(table, CELL_COUNT, name, table_put_count, CELL(known, value), __VA_ARGS__)
#define ID_COLUMN(table, name, known, value, ...)                                                  \
	COLUMN(table, CELL_ID, name, table_put, CELL(known, value), __VA_ARGS__)
#define ADDRESS_COLUMN(table, name, known, value, ...)                                             \
	COLUMN(table, CELL_ADDRESS, name, table_put, CELL(known, value), __VA_ARGS__)
#define TIME_COLUMN(table, name, known, value, ...)                                                \
	COLUMN(table, CELL_TIME, name, table_put, CELL(known, value), __VA_ARGS__)
#define BOOLEAN_COLUMN(table, name, known, value, ...)                                             \
	COLUMN(table, CELL_BOOLEAN, name, table_put, CELL(known, (bool)(value)), __VA_ARGS__)

/* These are unknown if the value is NULL, is not finite, or is the row KEY_NONE. */
#define TEXT_COLUMN(table, name, value, ...)                                                       \
	COLUMN(table, CELL_TEXT, name, table_put_text, value, __VA_ARGS__)
#define REAL_COLUMN(table, name, value, ...)                                                       \
	COLUMN(table, CELL_REAL, name, table_put_real, value, __VA_ARGS__)
#define SHARE_COLUMN(table, name, value, ...)                                                      \
	REAL_COLUMN(table, name, value, .unit = UNIT_SHARE, __VA_ARGS__)
#define ROW_COLUMN(table, name, value, ...)                                                        \
	COLUMN(table, CELL_COUNT, name, table_put_row, value, __VA_ARGS__)

/*
 * `call` appends the cell to `table->label`, or nothing if it is unknown. A label is for people. A
 * list is an array if table_is_json(), and else words.
 */
#define LIST_COLUMN(table, name, call, ...)                                                        \
	COLUMN(table, CELL_WRITTEN, name, table_put_written, ((call), &(table)->label), __VA_ARGS__)
#define LABEL_COLUMN(table, call, ...) LIST_COLUMN(table, NULL, call, __VA_ARGS__)

/* Not a number if `whole` is 0. */
static inline double ratio_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

static inline const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

void table_begin(struct result_table *table, const struct document *document,
		 struct symbolizer *symbolizer);
void table_end_row(struct result_table *table);
void table_end(struct result_table *table);

static inline bool table_is_json(const struct result_table *table)
{
	return table->document->format == FORMAT_JSON;
}

/* A bar for a histogram, which only a terminal gets. */
void bar_column(struct result_table *table, uint64_t part, uint64_t whole);

/* For text only: starts a line above the next row, which the caller appends with its newline. */
struct buffer *table_begin_remark(struct result_table *table);

/* Writes each column as a member of an open object. That frees the table, and zeroes it. */
void table_put_arrays(struct result_table *table, struct json *json);

/* The same as an object of its own. */
void table_put_object(struct result_table *table, struct json *json, const char *key);

/* The rest is for the macros above. */

#define COLUMN(table, its_type, its_name, put, value, ...)                                         \
	do {                                                                                       \
		struct table_column *column_ = &(table)->columns[(table)->next_column++];          \
                                                                                                   \
		if (column_->is_wanted ||                                                          \
		    (!column_->is_described &&                                                     \
		     table_describe(table, (struct column_description){ .type = (its_type),        \
									.name = (its_name),        \
									__VA_ARGS__ })))           \
			put(table, column_, value);                                                \
	} while (0)

#define CELL(known, value)                                                                         \
	((known) ? (struct cell){ .is_known = true, .word = (uint64_t)(value) }                    \
		 : (struct cell){ 0 })

struct cell {
	bool is_known;
	union {
		uint64_t word;
		double real;
		const char *text;
	};
};

/* Adds a column, and gives whether this row needs its cell. */
bool table_describe(struct result_table *table, struct column_description about);

void table_print_cell(struct result_table *table, struct table_column *column, struct cell cell);

static inline void table_put(struct result_table *table, struct table_column *column,
			     struct cell cell)
{
	struct held_cells *held = &column->held;

	if (!held->values) {
		table_print_cell(table, column, cell);
		return;
	}
	held->values[held->known] = cell.word;
	held->known += cell.is_known;
	held->is_known[table->rows] = cell.is_known;
}

/*
 * Held counts are signed, so one that is too great for that, such as a saturated sum, is unknown.
 */
static inline void table_put_count(struct result_table *table, struct table_column *column,
				   struct cell cell)
{
	if (cell.word > INT64_MAX && column->held.values)
		cell.is_known = false;
	table_put(table, column, cell);
}

static inline void table_put_text(struct result_table *table, struct table_column *column,
				  const char *text)
{
	struct cell cell = { .is_known = text };

	cell.text = text;
	table_put(table, column, cell);
}

static inline void table_put_real(struct result_table *table, struct table_column *column,
				  double value)
{
	table_put(table, column, (struct cell){ .is_known = isfinite(value), .real = value });
}

static inline void table_put_row(struct result_table *table, struct table_column *column,
				 uint32_t row)
{
	table_put(table, column, (struct cell){ .is_known = row != KEY_NONE, .word = row });
}

static inline void table_put_written(struct result_table *table, struct table_column *column,
				     const struct buffer *written)
{
	table_print_cell(table, column, (struct cell){ .is_known = written->size });
}

#endif
