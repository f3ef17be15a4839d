/* SPDX-License-Identifier: MIT */
/* Turns a trace into runs: one for each recording that was merged into it. */
#ifndef COMPARE_TRACE_RUNS_H
#define COMPARE_TRACE_RUNS_H

#include "compare/comparison.h"

/* Adds a run like `trace` for each recording in its inputs, which must outlive the comparison. */
int comparison_add_runs(struct comparison *comparison, struct run trace, struct pebt_error *err);

#endif
