/* SPDX-License-Identifier: MIT */
/* "Integer columns". */
#ifndef REFERENCE_INTEGERS_H
#define REFERENCE_INTEGERS_H

#include "columns.h"

/* Integer columns that have the same number of rows. */
struct table {
	const struct columns *columns;
	size_t rows;
};

/* Each returns one number for each row. @lanes gives the lane of each row, or is NULL. */
const uint64_t *integers(struct table table, const char *name, const uint64_t *lanes);

/* For "→ table", pass its rows as @limit; for "→? table", 1 more; for a width, a power of 2. */
const uint64_t *integers_below(struct table table, const char *name, const uint64_t *lanes,
			       uint64_t limit);
const uint64_t *integers_32(struct table table, const char *name, const uint64_t *lanes);

/* Returns @value, which the column @name gave, if it is below @limit. */
size_t checked_index(const char *name, uint64_t value, size_t limit);

#endif
