/* SPDX-License-Identifier: MIT */
/* Numbers distinct strings 0, 1, 2, ... and keeps a copy of each. A zeroed table is empty. */
#ifndef BASE_STRING_TABLE_H
#define BASE_STRING_TABLE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/key_table.h"
#include <string.h>

struct string_table {
	ARRAY(const char *) strings; /* the copies do not move */
	struct key_table hashes;
	struct arena arena;
	size_t bytes; /* of all the strings, with their NUL bytes */
};

/* Gives the string's number, or KEY_NONE if it is absent. */
uint32_t string_table_find(const struct string_table *table, const char *text);

/* Gives the string's number, adding it if need be, or KEY_NONE when memory runs out. */
uint32_t string_table_add(struct string_table *table, const char *text);

/* Gives the table's copy of the string, or NULL when memory runs out. */
const char *string_table_intern(struct string_table *table, const char *text);

void string_table_free(struct string_table *table);

/* Numbers in the same way things that a text and two numbers tell apart. Zeroed, it is empty. */
struct numbering {
	struct key_table keys;
	struct string_table texts;
};

/* A NULL text is the same as an empty one. KEY_NONE when memory runs out. */
uint32_t numbering_add(struct numbering *numbering, uint64_t owner, const char *text,
		       uint32_t part);

void numbering_free(struct numbering *numbering);

/* Points `*kept` at the table's copy of a text, unless that is NULL. It is quick if they are equal
 * already. False when memory runs out. */
static inline bool string_table_keep(struct string_table *table, const char **kept,
				     const char *text)
{
	if (!text || (*kept && strcmp(*kept, text) == 0))
		return true;
	*kept = string_table_intern(table, text);
	return *kept;
}

#endif
