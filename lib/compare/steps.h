/* SPDX-License-Identifier: MIT */
/* The steps of comparison_make() that have files of their own. */
#ifndef COMPARE_STEPS_H
#define COMPARE_STEPS_H

#include "compare/comparison.h"

/* Refuses runs that cannot be compared, and notes what makes the others less alike. */
int check_comparable(struct comparison *comparison, struct pebt_error *err);

/* These give false when memory runs out. */

/* Tests every subject by every metric, and fills `findings` and `only_in`. */
bool test_subjects(struct comparison *comparison);

bool find_cause(struct comparison *comparison, struct finding *finding);

void add_caveat(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2);

static inline bool event_is_in_all_runs(const struct comparison *comparison, uint32_t event)
{
	return comparison->events.items[event].runs == comparison->runs.count;
}

#endif
