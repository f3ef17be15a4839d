/* SPDX-License-Identifier: MIT */
/* Sums by a key of two words. They wrap, so a negative number can be added. Zeroed, it is empty. */
#ifndef CAPTURE_STEP_FOLLOWER_SUMS_H
#define CAPTURE_STEP_FOLLOWER_SUMS_H

#include "base/key_table.h"

struct sum_key {
	uint64_t first, second;
};

struct sums {
	struct key_table keys;
	ARRAY(int64_t) values;
	bool failed; /* memory has run out */
};

static inline void sums_add(struct sums *sums, struct sum_key key, int64_t value)
{
	uint32_t number = key_table_add(&sums->keys, &key);

	if (number == KEY_NONE || !array_extend(&sums->values, number + 1))
		sums->failed = true;
	else
		__builtin_add_overflow(sums->values.items[number], value,
				       &sums->values.items[number]);
}

static inline int64_t sums_get(const struct sums *sums, struct sum_key key)
{
	uint32_t number = key_table_find(&sums->keys, &key);

	return number < sums->values.count ? sums->values.items[number] : 0;
}

static inline struct sum_key sums_key(const struct sums *sums, size_t number)
{
	return ((const struct sum_key *)key_table_keys(&sums->keys))[number];
}

static inline void sums_free(struct sums *sums)
{
	key_table_free(&sums->keys);
	array_free(&sums->values);
}

#endif
