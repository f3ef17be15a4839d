/* SPDX-License-Identifier: MIT */
/* Makes a column's texts narrower, so that they still differ and no number is cut. */
#ifndef TABLE_SHORTENING_H
#define TABLE_SHORTENING_H

#include "base/arena.h"
#include "base/words.h"

/* These replace texts with others in `arena`, which also tells if memory ran out. */
struct column_texts {
	struct word *items;
	size_t count;
	struct arena *arena;
};

/* "main+0x1c (program)" becomes "main+0x1c", unless another object has that too. */
void omit_objects(struct column_texts texts);

/* "stl_algo.h:80 from main.cc:12" becomes "main.cc:12". */
void omit_library_lines(struct column_texts texts);

/* Each loses its middle, but keeps its offset or line. function_matches() takes what is left. */
void shorten_texts(struct column_texts texts, size_t width);

#endif
