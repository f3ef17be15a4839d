/* SPDX-License-Identifier: MIT */
/* Makes a comparison. */
#ifndef COMPARE_COMPARING_H
#define COMPARE_COMPARING_H

#include "compare/comparison.h"

/* Traces that cannot be compared give -PEBT_EINVAL, and the reason. */
int comparison_make(struct comparison *comparison, struct pebt_error *err);

#endif
