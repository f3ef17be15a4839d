/* SPDX-License-Identifier: MIT */
/* Measures text in the cells of a terminal. The text is UTF-8, as put_shown() gives it. */
#ifndef TABLE_WIDTHS_H
#define TABLE_WIDTHS_H

#include "base/words.h"

/* An East Asian character takes two; a combining mark and a change of colour take none. */
size_t width_of(struct word text);

/* Its longest start, and its longest end, that take at most `width` cells. */
struct word start_within(struct word text, size_t width);
struct word end_within(struct word text, size_t width);

#endif
