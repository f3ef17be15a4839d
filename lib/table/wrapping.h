/* SPDX-License-Identifier: MIT */
/* Breaks lines that are too long for a terminal, between their words. */
#ifndef TABLE_WRAPPING_H
#define TABLE_WRAPPING_H

#include "base/buffer.h"

enum {
	LEAST_WRAPPED_WIDTH = 24
};

/*
 * A line goes on under its last column, or else under its own start. A command to copy, which
 * starts with "$ ", stays whole.
 */
void wrap_lines(struct buffer *text, size_t width);

#endif
