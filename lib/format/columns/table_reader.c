/* SPDX-License-Identifier: MIT */
#include "format/columns/table_reader.h"

#include <pebt/sample.h>

#include "base/error.h"

int table_reader_highest(const struct table_reader *stored, enum column column, uint64_t *highest,
			 struct pebt_error *err)
{
	const struct column_spec *spec = &column_specs[column];

	if (spec->bound_kind == BOUND_BITS)
		*highest = UINT64_MAX >> (64 - spec->bound);
	else
		*highest = (uint64_t)table_reader_rows(stored, spec->bound) -
			   (spec->bound_kind == BOUND_ROW);
	if (spec->bound_kind == BOUND_ROW && !table_reader_rows(stored, spec->bound) &&
	    table_reader_rows(stored, spec->table))
		return column_reject(spec->name, 0, "refers to an empty table", err);
	return 0;
}

static int check_bounds(const struct table_reader *stored, enum column column,
			struct pebt_error *err)
{
	const u64_array *values = &stored->tables.columns[column];
	uint64_t highest;
	int ret = table_reader_highest(stored, column, &highest, err);
	size_t bad = integers_find_above(values->items, values->count, highest);

	if (ret == 0 && bad < values->count)
		return column_reject(column_specs[column].name, bad, "is out of range", err);
	return ret;
}

static int load_one(struct table_reader *stored, enum column column, struct pebt_error *err)
{
	const struct column_spec *spec = &column_specs[column];
	int ret;

	if (stored->loaded[column] || !spec->name)
		return 0;
	ret = column_read_integers(
		stored->columns, spec->name, table_reader_rows(stored, spec->table),
		tables_lanes(&stored->tables, column), &stored->tables.columns[column], err);
	stored->loaded[column] = true;
	return ret < 0 ? ret : check_bounds(stored, column, err);
}

/* NOLINTNEXTLINE(misc-no-recursion): lanes always come from an earlier column. */
int table_reader_load(struct table_reader *stored, enum column column, struct pebt_error *err)
{
	enum column lanes = column_specs[column].lanes;
	int ret = lanes == COLUMN_NONE ? 0 : table_reader_load(stored, lanes, err);

	return ret < 0 ? ret : load_one(stored, column, err);
}

int table_reader_load_table(struct table_reader *stored, enum table table, struct pebt_error *err)
{
	int ret = 0;

	for (enum column column = 0; column < COLUMN_COUNT && ret == 0; column++)
		if (column_specs[column].table == table)
			ret = table_reader_load(stored, column, err);
	return ret;
}

int table_reader_load_lengths(struct table_reader *stored, enum column column, uint64_t total,
			      struct pebt_error *err)
{
	const u64_array *lengths = &stored->tables.columns[column];
	const char *name = column_specs[column].name;
	uint64_t sum = 0;
	int ret = table_reader_load(stored, column, err);

	if (ret < 0)
		return ret;
	for (size_t row = 0; row < lengths->count; row++) {
		if (lengths->items[row] > PEBT_MAX_LIST)
			return column_reject(name, row, "is over the limit", err);
		sum += lengths->items[row];
	}
	if (sum != total)
		return error_set(err, PEBT_ECORRUPT, "column '%s' does not add up", name);
	return 0;
}
