/* SPDX-License-Identifier: MIT */
/* Sums by function or by stack, which take no longer to empty than they took to fill. */
#ifndef ANALYSIS_TIME_WEIGHTS_H
#define ANALYSIS_TIME_WEIGHTS_H

#include "analysis/time/activity.h"

/* Zeroed, it is empty. Check `failed` at the end. */
struct weights {
	u64_array by_number;
	u32_array used;
	uint64_t total;
	bool failed;
};

void weights_add(struct weights *weights, uint32_t number, uint64_t weight);
void weights_clear(struct weights *weights);
void weights_free(struct weights *weights);

static inline uint64_t weight_of(const struct weights *weights, uint32_t number)
{
	return number < weights->by_number.count ? weights->by_number.items[number] : 0;
}

/* Sets `functions` to those in a stack. */
void weights_of_frames(const struct activity *activity, uint32_t stack, struct weights *functions);

/* How much of their distributions two have in common, from 0 to 1. */
double weights_overlap(const struct weights *a, const struct weights *b);

/* KEY_NONE if it is empty. */
uint32_t weights_heaviest(const struct weights *weights);

#endif
