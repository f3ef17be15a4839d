/* SPDX-License-Identifier: MIT */
/* The parts of `pebt diff`, which the report uses too. */
#ifndef TOOLS_DIFF_H
#define TOOLS_DIFF_H

#include "compare/comparison.h"
#include "reading.h"

/* Zeroed, it is ready to open. */
struct diff {
	struct comparison comparison;
	struct reading *readings; /* one for each trace */
	size_t opened;
	struct arena names;
};

#define DIFF_OPTIONS OPTION_BASE, OPTION_NEW, OPTION_THRESHOLD, OPTION_METRIC, OPTION_RENAME

/* Compares the traces that the options name. Gives a status; close it whatever that is. */
int diff_open(struct diff *diff, const struct options *options);

/* Gives the exit status of a command whose work ended with `status`. */
int diff_close(struct diff *diff, int status);

/* `top` limits each table; 0 does not. */
void diff_print(const struct comparison *comparison, enum output_format format, size_t top);
void diff_print_json(const struct comparison *comparison, size_t top);

/* "same", "moved" or "changed"; NULL if it is not known. */
const char *code_change_name(enum code_change change);

/* "block", "branch" or "range". */
const char *part_kind_name(enum metric metric);

/* The side on which a cause is best shown. */
static inline const struct code_part *part_of_cause(const struct cause *cause)
{
	return cause->parts[NEW] ? cause->parts[NEW] : cause->parts[BASE];
}

#endif
