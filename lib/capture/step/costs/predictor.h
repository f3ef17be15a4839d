/* SPDX-License-Identifier: MIT */
/*
 * One thread's branch predictor, after Seznec and Michaud's TAGE. At each taken branch it predicts
 * the next one and its target, from the path that led there, so it serves conditional and indirect
 * branches alike. Code is known by the order in which it first ran and never by its address, and
 * entries are tagged, so moving code changes nothing.
 */
#ifndef CAPTURE_STEP_COSTS_PREDICTOR_H
#define CAPTURE_STEP_COSTS_PREDICTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	HISTORY_COUNT = 4
};

struct predictor_entry {
	uint32_t outcome;
	uint16_t tag;
	uint8_t confidence;
	uint8_t depth; /* in the table with no history: how many of the others this code has needed
			*/
};

struct predictor {
	struct predictor_entry *tables; /* the first has no history */
	unsigned index_bits;
	uint64_t histories[HISTORY_COUNT];
};

/* `entries` is a power of two. False when memory runs out. */
bool predictor_init(struct predictor *predictor, uint64_t entries);

/*
 * Gives the outcome that it expected of this code, or 0 if it knows none, and learns the true one.
 */
uint32_t predictor_take(struct predictor *predictor, uint32_t code, uint32_t outcome);

/* The histories hold the last 5, 13, 32 and 64 steps of the path. */
static inline void predictor_follow(struct predictor *predictor, uint64_t step)
{
	uint64_t *histories = predictor->histories, mixed = step * 0x9e3779b97f4a7c15 >> 32;

	histories[0] = histories[0] << 13 ^ mixed;
	histories[1] = histories[1] << 5 ^ mixed;
	histories[2] = histories[2] << 2 ^ mixed;
	histories[3] = histories[3] << 1 ^ mixed;
}

void predictor_free(struct predictor *predictor);

#endif
