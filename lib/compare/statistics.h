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

static inline struct estimate exact_estimate(double value)
{
	return (struct estimate){ .value = value, .effort = 1, .samples = value > 0 };
}

/* Estimates the ratio a / b. `sums->b` must not be 0. */
struct estimate estimate_ratio(const struct moments *sums);

/* The estimates of one side's runs. Zeroed, it has none. */
struct run_sums {
	double runs, mean, squares; /* `squares` sums the squared distances from the mean */
	double variance, effort, samples;
};

void run_sums_add(struct run_sums *sums, struct estimate run);

struct difference {
	double values[SIDE_COUNT];
	double margin;            /* half the width of the confidence interval of new minus base */
	double critical;          /* that margin in standard errors */
	double sampling_variance; /* of the ratio of the two */
	/* As `sampling_variance`, but including the spread between runs. */
	double variance;
};

/*
 * Each side needs at least one run. `level` is the significance level: the chance of exceeding the
 * margin when the sides do not really differ.
 */
struct difference difference_of(const struct run_sums sides[SIDE_COUNT], double level);

/* As a fraction of the base. It is infinite for a rise from 0. */
static inline double change_between(double base, double new)
{
	return new != base ? (new - base) / base : 0;
}

/* The least rise, as a fraction, that would lie beyond the margin. */
double least_visible_rise(const struct difference *difference);

/*
 * The factor by which `variance` must shrink, through more samples or runs, for `rise` to be
 * visible.
 */
double effort_needed(const struct difference *difference, double variance, double rise);

/*
 * The two-sided critical value of Student's t at this level. 0 degrees gives the normal
 * distribution's.
 */
double critical_value(double level, unsigned degrees);

enum {
	/* The degrees of freedom that five runs a side give. */
	ENOUGH_DEGREES = 8
};

#endif
