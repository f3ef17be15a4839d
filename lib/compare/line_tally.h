/* SPDX-License-Identifier: MIT */
/* Sums work by the user's lines on both sides, and finds the line that changed most. */
#ifndef COMPARE_LINE_TALLY_H
#define COMPARE_LINE_TALLY_H

#include "base/string_table.h"
#include "compare/blame.h"
#include "query/naming/symbolizer.h"

struct tallied_line {
	const char *function;
	struct source_line line;
	const char *file_name; /* which tells static functions of one name apart */
	const char *inlined;   /* whose work this is, if the line only calls it; or NULL */
	enum side side;
	double amount, calls;
};

/* Set `names`, which keeps the texts of the result, and zero the rest. */
struct line_tally {
	struct string_table *names;
	struct string_table system_files; /* the names of those met so far */
	struct key_table keys;
	ARRAY(struct tallied_line) lines;
};

/*
 * These give false when memory runs out. `more` has the real function of the address, and no line:
 * the work goes to the innermost line there that is the user's. Add the new side's first, since
 * a redacted base has no folders to tell the system's headers by.
 */
bool line_tally_add(struct line_tally *tally, struct symbolizer *symbolizer,
		    const struct symbolized *where, struct tallied_line more);

enum line_measure {
	BY_OWN_WORK, /* a new inlined call is then named, and not a line of what it calls */
	BY_WORK_IN_CALLS,
	BY_CALLS,
};

/* `direction` is 1 for a rise, and -1 for a fall. It leaves `found` as it is if nothing changed. */
bool line_tally_find(struct line_tally *tally, double direction, enum line_measure measure,
		     struct own_line *found);

void line_tally_free(struct line_tally *tally);

#endif
