/* SPDX-License-Identifier: MIT */
/* The text of source lines, which no trace carries, from the files on this machine. */
#ifndef QUERY_NAMING_SOURCE_TEXT_H
#define QUERY_NAMING_SOURCE_TEXT_H

#include "base/string_table.h"
#include "query/naming/symbolizer.h"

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
