/* SPDX-License-Identifier: MIT */
/* Seeded random numbers that are the same on every machine. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include "base/hash.h"

static inline uint64_t random_word(uint64_t *state)
{
	uint64_t mixed = hash_word(hash_word(0, ++*state), 1);

	return hash_word(mixed, 2) ^ mixed >> 29;
}

static inline uint32_t random_below(uint64_t *state, uint64_t limit)
{
	return (uint32_t)((random_word(state) >> 16) % limit);
}

/* Every width is as likely as any other, and so are the values next to 0 and to 2^64. */
static inline uint64_t random_value(uint64_t *state)
{
	uint64_t value = random_word(state);

	value >>= random_below(state, 64);
	return random_below(state, 4) ? value : ~value;
}

#endif
