/* SPDX-License-Identifier: MIT */
/* A set of small numbers. Zeroed, it is empty. */
#ifndef BASE_BIT_SET_H
#define BASE_BIT_SET_H

#include "base/array.h"

struct bit_set {
	u64_array words;
};

static inline bool bit_set_has(const struct bit_set *set, size_t number)
{
	return number / 64 < set->words.count && set->words.items[number / 64] >> number % 64 & 1;
}

/* These give false when memory runs out. */
static inline bool bit_set_add(struct bit_set *set, size_t number)
{
	return array_extend(&set->words, number / 64 + 1) &&
	       (set->words.items[number / 64] |= UINT64_C(1) << number % 64);
}

static inline bool bit_set_copy(struct bit_set *empty, const struct bit_set *set)
{
	return array_append_all(&empty->words, &set->words);
}

static inline void bit_set_free(struct bit_set *set)
{
	array_free(&set->words);
}

#endif
