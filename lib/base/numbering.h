/* SPDX-License-Identifier: MIT */
/* Numbers distinct things 0, 1, 2, ... that a text and two numbers tell apart. Zeroed, it is empty.
 */
#ifndef BASE_NUMBERING_H
#define BASE_NUMBERING_H

#include "base/key_table.h"
#include "base/string_table.h"

struct numbering {
	struct key_table keys;
	struct string_table texts;
};

/* A NULL text is the same as an empty one. KEY_NONE when memory runs out. */
uint32_t numbering_add(struct numbering *numbering, uint64_t owner, const char *text,
		       uint32_t part);

void numbering_free(struct numbering *numbering);

#endif
