/* SPDX-License-Identifier: MIT */
/*
 * Other tools take counts to be in proportion to the work done, which they are not if the period
 * varies. So they get what would have been counted at the mean period. With a fixed period, that is
 * the plain count.
 */
#ifndef EXPORT_MEAN_PERIOD_H
#define EXPORT_MEAN_PERIOD_H

#include "model/tally.h"

static inline uint64_t mean_period(const struct tally *all)
{
	return max_u64(all->weight / max_u64(all->count, 1), 1);
}

/* What was seen never counts as 0, which would mean that it did not run. */
static inline uint64_t count_at_period(uint64_t weight, uint64_t period)
{
	return max_u64(saturating_add(weight, period / 2) / period, weight != 0);
}

/* A tally has no weight of its mispredicts, so they keep their share of its entries. */
static inline uint64_t mispredicts_at_period(const struct tally *tally, uint64_t period)
{
	uint64_t count = count_at_period(tally->weight, period);

	return tally->mispredicts >= tally->count
		       ? count
		       : (uint64_t)((double)tally->mispredicts * (double)count /
					    (double)tally->count +
				    0.5);
}

#endif
