/* SPDX-License-Identifier: MIT */
/* What `diff` and `report --base` share: the traces to compare, and how. */
#ifndef CLI_COMPARING_H
#define CLI_COMPARING_H

#include "cli/reading.h"
#include "compare/comparison.h"

extern const struct option_spec base_option, new_option, threshold_option, metric_option,
	rename_option;

/* Zeroed, it is ready to open. */
struct diff {
	struct comparison comparison;
	ARRAY(struct pebt_query *) queries; /* one for each trace */
	struct arena names;
};

#define DIFF_OPTIONS &base_option, &new_option, &threshold_option, &metric_option, &rename_option

/*
 * Compares the traces that the options name. Returns an exit status. Call diff_close() whatever
 * that is.
 */
int diff_open(struct diff *diff, const struct options *options);

/* Whether any of the traces is damaged. The diff must be open. */
bool diff_is_damaged(const struct diff *diff);

/* Gives the exit status of a command whose work ended with `status`. */
int diff_close(struct diff *diff, int status);

#endif
