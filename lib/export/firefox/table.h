/* SPDX-License-Identifier: MIT */
/* A table as the Firefox Profiler has them: an object with an array for each column. */
#ifndef EXPORT_FIREFOX_TABLE_H
#define EXPORT_FIREFOX_TABLE_H

#include "base/array.h"
#include "base/sink.h"

#define NO_VALUE INT64_MIN

/* A list of these ends with a NULL name. */
struct firefox_column {
	const char *name;
	const char *constant; /* the JSON that every row has, or NULL if rows have their own */
};

/* Set `columns`, and zero the rest. */
struct firefox_table {
	const struct firefox_column *columns;
	ARRAY(int64_t) values; /* row by row; NO_VALUE is null */
	uint32_t count;
	bool failed; /* memory ran out */
};

/* Takes a value for each column that has no constant, and gives the row's number. */
uint32_t firefox_table_add(struct firefox_table *table, const int64_t *values);

/* As a member of an object, with a comma after it. */
void put_firefox_table(struct sink *sink, const char *name, const struct firefox_table *table);

#endif
