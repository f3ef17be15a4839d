/* SPDX-License-Identifier: MIT */
/*
 * One thread's branch predictor, after Seznec and Michaud's TAGE. At each taken branch it predicts
 * the next one and its target, from the path that led there, so it serves conditional and indirect
 * branches alike. A history knows code by its shape, and not by its address or its number. So
 * neither moving code nor running other code first changes which entries collide.
 */
#ifndef CAPTURE_STEP_COSTS_PREDICTOR_H
#define CAPTURE_STEP_COSTS_PREDICTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

enum {
	HISTORY_COUNT = 3,
	BASE_ENTRIES = 1 << 20, /* a process has no more pieces of code */

	/* An entry has a tag, an outcome, and lowest its confidence. A base entry has no tag. */
	CONFIDENCE_BITS = 2,
	MOST_CONFIDENCE = (1 << CONFIDENCE_BITS) - 1,
	PREDICTION_BITS = 16 + CONFIDENCE_BITS,
};

struct predictor {
	uint32_t *base;   /* by code: what it does whatever the history */
	uint32_t *tagged; /* by the hash of a history of any length */
	uint64_t index_mask;
	size_t base_used;
	uint64_t histories[HISTORY_COUNT];
};

struct predictor_slot {
	uint32_t *entry;
	uint32_t tag; /* in its place */
};

/* `entries` is a power of two. False when memory runs out; it must be freed all the same. */
bool predictor_init(struct predictor *predictor, uint64_t entries);

/* A history ends with the code. Its highest bits depend on the most steps, so they are the index.
 */
static ALWAYS_INLINE struct predictor_slot predictor_slot(const struct predictor *predictor,
							  size_t history)
{
	uint64_t hash = __builtin_bswap64(predictor->histories[history]);

	return (struct predictor_slot){ .entry = &predictor->tagged[hash & predictor->index_mask],
					.tag = (uint32_t)hash & ~0U << PREDICTION_BITS };
}

/* Whether it is sure of this outcome, and so has nothing to learn. It takes no branch. */
static ALWAYS_INLINE bool predictor_is_sure(const struct predictor *predictor, uint32_t code,
					    uint32_t outcome)
{
	uint32_t longest = predictor->base[code % BASE_ENTRIES];

#pragma GCC unroll 4
	for (size_t history = 0; history < HISTORY_COUNT; history++) {
		struct predictor_slot slot = predictor_slot(predictor, history);
		uint32_t prediction = *slot.entry ^ slot.tag;

		longest = prediction < 1 << PREDICTION_BITS ? prediction : longest;
	}
	return longest == (outcome << CONFIDENCE_BITS | MOST_CONFIDENCE);
}

/*
 * Gives the outcome that it expected of this code, or 0 if it knows none, and learns the true one.
 */
uint32_t predictor_take(struct predictor *predictor, uint32_t code, uint32_t outcome);

/* The histories hold the last 6, 16 and 64 steps of the path. */
static ALWAYS_INLINE void predictor_follow(struct predictor *predictor, uint64_t step)
{
	uint64_t *histories = predictor->histories, mixed = step * 0x9e3779b97f4a7c15;

	histories[0] = histories[0] << 11 ^ mixed;
	histories[1] = histories[1] << 4 ^ mixed;
	histories[2] = histories[2] << 1 ^ mixed;
}

void predictor_forget(struct predictor *predictor);
void predictor_free(struct predictor *predictor);

#endif
