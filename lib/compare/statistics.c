/* SPDX-License-Identifier: MIT */
#include "compare/statistics.h"

#include <math.h>

enum {
	BISECTIONS = 40,
	MOST_DEGREES = 200,
};

struct estimate estimate_ratio(const struct moments *sums)
{
	double ratio = sums->a / sums->b;
	double residuals = sums->aa - 2 * ratio * sums->ab + ratio * ratio * sums->bb;

	return (struct estimate){ .value = ratio,
				  .variance = fmax(residuals, 0) / (sums->b * sums->b),
				  .effort = sums->b * sums->b / sums->bb,
				  .samples = sums->samples };
}

void run_sums_add(struct run_sums *sums, struct estimate run)
{
	double distance = run.value - sums->mean;

	sums->runs++;
	sums->mean += distance / sums->runs;
	sums->squares += distance * (run.value - sums->mean);
	sums->variance += run.variance;
	sums->effort += run.effort;
	sums->samples += run.samples;
}

/*
 * The two-sided tail probability of Student's t. For whole degrees of freedom it is a finite series
 * in `angle`.
 */
static double tail_of(double t, unsigned degrees)
{
	double angle, term, sum = 0;

	if (!degrees)
		return erfc(t / M_SQRT2);
	angle = atan(t / sqrt(degrees));
	term = degrees % 2 ? cos(angle) : 1;
	for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= (power + 1.0) / (power + 2.0) * degrees / (degrees + t * t);
	}
	return 1 - (degrees % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum);
}

double critical_value(double level, unsigned degrees)
{
	double low = 1, high = 1e12;

	degrees = degrees < MOST_DEGREES ? degrees : MOST_DEGREES;
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = sqrt(low * high);

		*(tail_of(middle, degrees) > level ? &low : &high) = middle;
	}
	return high;
}

/*
 * Satterthwaite's degrees of freedom. A few runs say little about their spread, but the sampling
 * error is known, so the larger its share of the variance, the more degrees there are. They are not
 * raised beyond ENOUGH_DEGREES.
 */
static unsigned degrees_of(double measured, double sampling, double variance)
{
	double unexplained = variance > sampling ? (variance - sampling) / variance : 0;

	if (measured >= ENOUGH_DEGREES || measured == 0)
		return (unsigned)measured;
	return measured < ENOUGH_DEGREES * unexplained * unexplained
		       ? (unsigned)(measured / (unexplained * unexplained))
		       : ENOUGH_DEGREES;
}

static double relative(double variance, double value)
{
	return value > 0 ? variance / (value * value) : INFINITY;
}

struct difference difference_of(const struct run_sums sides[SIDE_COUNT], double level)
{
	const struct run_sums *base = &sides[BASE], *new = &sides[NEW];
	double base_variance = base->variance / (base->runs * base->runs),
	       new_variance = new->variance / (new->runs *new->runs);
	/*
	 * A side with few samples may show no variance by chance, so the other's stands
	 * in for it.
	 */
	double sampling = fmax(base_variance + new_variance,
			       base_variance * base->effort / new->effort +
				       new_variance *new->effort / base->effort);
	double degrees = base->runs + new->runs - 2;
	double spread = degrees > 0 ? (base->squares + new->squares) / degrees *
					      (1 / base->runs + 1 / new->runs)
				    : 0;
	double variance = fmax(sampling, spread);
	struct difference difference = { .values = { base->mean, new->mean },
					 .critical = critical_value(
						 level, degrees_of(degrees, sampling, variance)),
					 .sampling_variance = relative(base_variance, base->mean) +
							      relative(new_variance, new->mean) };

	difference.margin = difference.critical * sqrt(variance);
	difference.variance =
		fmax(difference.sampling_variance, relative(spread, (base->mean + new->mean) / 2));
	return difference;
}

/* The new side's half of the variance rises with its value: rise^2 = margin^2 (1 + rise / 2). */
double least_visible_rise(const struct difference *difference)
{
	double squared = difference->critical * difference->critical * difference->variance;

	return squared / 4 + sqrt(squared * squared / 16 + squared);
}

double effort_needed(const struct difference *difference, double variance, double rise)
{
	return difference->critical * difference->critical * variance * (1 + rise / 2) /
	       (rise * rise);
}
