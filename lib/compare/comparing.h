/* SPDX-License-Identifier: MIT */
/* The entry point of `diff`: reads the runs, tests them, and fills in a comparison. */
#ifndef COMPARE_COMPARING_H
#define COMPARE_COMPARING_H

#include "compare/comparison.h"

/* Traces that cannot be compared give -PEBT_EINVAL, and the reason. */
int comparison_make(struct comparison *comparison, struct pebt_error *err);

#endif
