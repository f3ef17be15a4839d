/* SPDX-License-Identifier: MIT */
/* "Columns": the named parts of a payload. */
#ifndef REFERENCE_COLUMNS_H
#define REFERENCE_COLUMNS_H

#include "framing.h"
#include "map.h"

struct columns {
	struct arena *arena; /* holds the raw bytes, and all that is decoded from them */
	struct map by_name;
};

/*
 * Splits and decompresses a payload. @known is the names that this type of chunk has, each followed
 * by a space; any others are skipped, unless they are required.
 */
struct columns columns_read(struct arena *arena, const struct chunk *chunk, const char *known);

/* Returns a cursor over the raw bytes, of which an absent column has none. */
struct cursor columns_open(const struct columns *columns, const char *name);

#endif
