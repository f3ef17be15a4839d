/* SPDX-License-Identifier: MIT */
/* Reads text line by line. */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include "base/input.h"
#include "base/words.h"

enum {
	MAX_LINE_SIZE = 1 << 20
};

/* Set `input`, and zero the rest. */
struct line_reader {
	struct input *input;
	uint64_t number;  /* of the last line, from 1 */
	uint64_t unended; /* the number of a line that had no end, and may have been cut; or 0 */
};

/*
 * Returns 1, or 0 at the end. The line has no byte-order mark or line end, and lives until the next
 * call. A line longer than MAX_LINE_SIZE gives -PEBT_ELIMIT.
 */
int line_reader_next(struct line_reader *reader, struct word *line, struct pebt_error *err);

#endif
