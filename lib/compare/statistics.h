/* SPDX-License-Identifier: MIT */
/* Estimates from samples, and whether two sets of them differ. */
#ifndef COMPARE_STATISTICS_H
#define COMPARE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

#include "compare/metrics.h"

/* Sums over samples of what each gives to a ratio's numerator, `a`, and to its denominator, `b`. */
struct moments {
	double samples, a, aa, ab, b, bb;
};

static inline void moments_add(struct moments *sums, double a, double b, double times)
{
	sums->samples += times;
	sums->a += times * a;
	sums->aa += times * a * a;
	sums->ab += times * a * b;
	sums->b += times * b;
	sums->bb += times * b * b;
}

struct estimate {
	double value;
	double variance; /* from sampling alone */
	double effort;   /* any measure to which that variance is inversely proportional */
	double samples;
};

/* Of a / b, which must not be 0. */
struct estimate estimate_ratio(const struct moments *sums);

/* The estimates of one side's runs. Zeroed, it has none. */
struct run_sums {
	double runs, mean, squares; /* the last: of the runs' distances from the mean */
	double variance, effort, samples;
};

void run_sums_add(struct run_sums *sums, struct estimate run);

struct difference {
	double values[SIDE_COUNT];
	double margin;            /* half the width of the confidence interval of new less base */
	double critical;          /* that margin in standard errors */
	double sampling_variance; /* of the ratio of the two */
	double variance;          /* the same, with the spread between runs */
};

/* Both sides need a run. `level` is the chance of a difference beyond the margin, if there is none.
 */
struct difference difference_of(const struct run_sums sides[SIDE_COUNT], double level);

/* The least rise, as a fraction, that would lie beyond the margin. */
double least_visible_rise(const struct difference *difference);

/* By how much a variance such as the difference's must be divided for this rise to be visible. */
double effort_needed(const struct difference *difference, double variance, double rise);

/* The t that Student's distribution exceeds in size with this chance. 0 degrees gives the normal's.
 */
double critical_value(double level, unsigned degrees);

enum {
	/* Of freedom: as five runs a side have. */
	ENOUGH_DEGREES = 8
};

#endif
