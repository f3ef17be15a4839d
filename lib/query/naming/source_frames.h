/* SPDX-License-Identifier: MIT */
/* Where in the source an address is, through every level of inlining. */
#ifndef QUERY_NAMING_SOURCE_FRAMES_H
#define QUERY_NAMING_SOURCE_FRAMES_H

#include "base/string_table.h"
#include "query/naming/symbolizer.h"

struct source_frame {
	const char *inlined;     /* the function's mangled name; NULL for the real function */
	struct source_line line; /* for all but the innermost, that of the inlined call */
	uint32_t start_line;     /* of the function, or 0 */
	bool is_own; /* the line is in the user's source, not in a library's or a system header */
};

/* Innermost first. The last is the real function, so there is at least one. */
struct source_frames {
	size_t count;
	struct source_frame items[MAX_SCOPE_DEPTH + 1];
};

void symbolize_frames(const struct symbolizer *symbolizer, const struct symbolized *where,
		      struct source_frames *frames);

/* What a table shows of those frames. */
struct source_origin {
	struct source_line line;     /* the innermost */
	struct source_line own_line; /* the innermost that is the user's own */
	const char *inlined;         /* the innermost function, if it was inlined */
};

struct source_origin symbolize_origin(const struct symbolizer *symbolizer,
				      const struct symbolized *where);

static inline struct source_line line_to_blame(struct source_origin origin)
{
	return origin.own_line.file ? origin.own_line : origin.line;
}

/* Two unknown lines are the same too. */
bool source_lines_match(struct source_line a, struct source_line b);

/* The text of source lines, which no trace carries, from the files on this machine. */

/* Set all above `paths`, and zero the rest. Check `paths.arena` for lack of memory. */
struct source_texts {
	const struct symbolizer *symbolizer;
	bool keeps_indentation; /* and tabs */
	struct string_table paths;
	ARRAY(struct source_file) files;
};

/* NULL if its file is missing or refused, or may have changed since the recording. */
const char *source_text(struct source_texts *texts, struct source_line line);

void source_texts_free(struct source_texts *texts);

#endif
