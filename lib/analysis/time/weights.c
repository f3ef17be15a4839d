/* SPDX-License-Identifier: MIT */
#include "analysis/time/weights.h"

void weights_add(struct weights *weights, uint32_t number, uint64_t weight)
{
	if (!weight)
		return;
	if (!array_extend(&weights->by_number, (size_t)number + 1) ||
	    (!weights->by_number.items[number] && !array_append(&weights->used, number))) {
		weights->failed = true;
		return;
	}
	weights->by_number.items[number] = saturating_add(weights->by_number.items[number], weight);
	weights->total = saturating_add(weights->total, weight);
}

void weights_clear(struct weights *weights)
{
	array_each (number, &weights->used)
		weights->by_number.items[*number] = 0;
	weights->used.count = 0;
	weights->total = 0;
}

void weights_free(struct weights *weights)
{
	array_free(&weights->by_number);
	array_free(&weights->used);
}

void weights_of_frames(const struct activity *activity, uint32_t stack, struct weights *functions)
{
	weights_clear(functions);
	for (; stack != KEY_NONE; stack = activity_caller(activity, stack))
		weights_add(functions, activity_function(activity, stack), 1);
}

double weights_overlap(const struct weights *a, const struct weights *b)
{
	double overlap = 0;

	array_each (number, &a->used) {
		double in_a = (double)weight_of(a, *number) / (double)a->total;
		double in_b = (double)weight_of(b, *number) / (double)max_u64(b->total, 1);

		overlap += in_a < in_b ? in_a : in_b;
	}
	return overlap;
}

uint32_t weights_heaviest(const struct weights *weights)
{
	uint32_t best = KEY_NONE;

	array_each (number, &weights->used)
		if (weight_of(weights, *number) > weight_of(weights, best))
			best = *number;
	return best;
}
