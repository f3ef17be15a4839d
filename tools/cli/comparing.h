/* SPDX-License-Identifier: MIT */
/* What `diff` and `report --base` share: the traces to compare, and how. */
#ifndef CLI_COMPARING_H
#define CLI_COMPARING_H

#include "cli/reading.h"
#include "compare/comparison.h"

extern const struct option_spec base_option, base_time_option, new_option, threshold_option,
	benchmark_thresholds_option, metric_option, rename_option;

#define COMPARISON_USAGE                                                                           \
	"a comparison needs two traces, BASE and NEW, or some after each of --base and --new; "    \
	"diff also takes one trace with --time"

#define DIFF_OPTIONS                                                                               \
	&base_option, &new_option, &threshold_option, &benchmark_thresholds_option,                \
		&metric_option, &rename_option

/*
 * Sets up a zeroed comparison from the options, with a query for each side. Returns an exit status.
 * Call close_comparison() whatever that is.
 */
int open_comparison(const struct options *options, struct comparison *comparison);

/* The same for one trace on each side, whatever the operands are. */
int open_comparison_of(const struct options *options, const char *const paths[SIDE_COUNT],
		       struct comparison *comparison);

/* Gives the exit status of a command whose work ended with `status`. */
int close_comparison(struct comparison *comparison, int status);

#endif
