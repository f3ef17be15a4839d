/* SPDX-License-Identifier: MIT */
/*
 * The project's usual hash table. It numbers distinct keys 0, 1, 2, ... in the order that they are
 * first added; callers keep their values in arrays under the same numbers. So no result depends on
 * the hash function. A zeroed table is empty.
 *
 * A key is a few 64-bit words, as many in every call on one table. The macros take an array, or a
 * struct of uint64_t members, and pass its size as a constant so that the loops unroll.
 */
#ifndef BASE_KEY_TABLE_H
#define BASE_KEY_TABLE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/compiler.h"
#include "base/hash.h"

#define KEY_NONE UINT32_MAX

enum {
	KEY_GROUP_SIZE = 32
};

struct key_table {
	u64_array words;   /* the keys, one after another */
	uint32_t *buckets; /* a key's number plus 1, or 0 */
	uint64_t seed;
	uint32_t count;
	uint32_t bucket_mask;
	unsigned hash_shift;
};

static ALWAYS_INLINE uint32_t key_table_home(const struct key_table *table, const uint64_t *key,
					     size_t width)
{
	return (uint32_t)(hash_words(table->seed, key, width) >> table->hash_shift);
}

static ALWAYS_INLINE bool key_table_holds(const struct key_table *table, uint32_t number,
					  const uint64_t *key, size_t width)
{
	uint64_t difference = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < width; i++)
		difference |= table->words.items[number * width + i] ^ key[i];
	return !difference;
}

static ALWAYS_INLINE uint32_t key_table_find_words(const struct key_table *table,
						   const uint64_t *key, size_t width)
{
	if (UNLIKELY(!table->buckets))
		return KEY_NONE;
	for (uint32_t at = key_table_home(table, key, width);; at = (at + 1) & table->bucket_mask) {
		uint32_t number = table->buckets[at] - 1;

		if (number == KEY_NONE || key_table_holds(table, number, key, width))
			return number;
	}
}

/* The key must not be in the table. */
uint32_t key_table_insert_words(struct key_table *table, const uint64_t *key, size_t width);

static ALWAYS_INLINE uint32_t key_table_add_words(struct key_table *table, const uint64_t *key,
						  size_t width)
{
	uint32_t number = key_table_find_words(table, key, width);

	return UNLIKELY(number == KEY_NONE) ? key_table_insert_words(table, key, width) : number;
}

/* Gives each key the number that it most likely has, and loads that. The table must have a key. */
static ALWAYS_INLINE void key_table_guess(const struct key_table *table, const uint64_t *keys,
					  size_t width, size_t count, uint32_t *numbers)
{
	for (size_t i = 0; i < count; i++) {
		numbers[i] = key_table_home(table, &keys[i * width], width);
		__builtin_prefetch(&table->buckets[numbers[i]]);
	}
	/* An empty bucket becomes key 0, which then fails to match like any other. */
	for (size_t i = 0; i < count; i++) {
		uint32_t bucket = table->buckets[numbers[i]];

		numbers[i] = bucket - (bucket != 0);
		__builtin_prefetch(&table->words.items[numbers[i] * width]);
	}
}

static ALWAYS_INLINE void key_table_find_group_words(const struct key_table *table,
						     const uint64_t *keys, size_t width,
						     size_t count, uint32_t *numbers)
{
	if (table->count)
		key_table_guess(table, keys, width, count, numbers);
	for (size_t i = 0; i < count; i++)
		if (UNLIKELY(!table->count ||
			     !key_table_holds(table, numbers[i], &keys[i * width], width)))
			numbers[i] = key_table_find_words(table, &keys[i * width], width);
}

static ALWAYS_INLINE bool key_table_add_group_words(struct key_table *table, const uint64_t *keys,
						    size_t width, size_t count, uint32_t *numbers)
{
	bool ok = true;

	if (UNLIKELY(!table->count && count) &&
	    key_table_insert_words(table, keys, width) == KEY_NONE)
		return false;
	key_table_guess(table, keys, width, count, numbers);
	for (size_t i = 0; i < count; i++) {
		if (UNLIKELY(!key_table_holds(table, numbers[i], &keys[i * width], width))) {
			numbers[i] = key_table_add_words(table, &keys[i * width], width);
			ok &= numbers[i] != KEY_NONE;
		}
	}
	return ok;
}

#define KEY_WORDS(key) (const uint64_t *)(const void *)(key), sizeof(*(key)) / (sizeof(uint64_t))

/* Gives the key's number, or KEY_NONE if it is absent. */
#define key_table_find(table, key) key_table_find_words(table, KEY_WORDS(key))

/* Gives the key's number, adding it if need be, or KEY_NONE when memory runs out. */
#define key_table_add(table, key) key_table_add_words(table, KEY_WORDS(key))

/*
 * As key_table_add() on each of about KEY_GROUP_SIZE keys in turn, but their cache misses overlap.
 * False when memory runs out.
 */
#define key_table_add_group(table, keys, count, numbers)                                           \
	key_table_add_group_words(table, KEY_WORDS(keys), count, numbers)

/* The same for key_table_find(). */
#define key_table_find_group(table, keys, count, numbers)                                          \
	key_table_find_group_words(table, KEY_WORDS(keys), count, numbers)

/* The keys in order of their numbers, as an array of the caller's key type. */
static inline const void *key_table_keys(const struct key_table *table)
{
	return table->words.items;
}

/* False when memory runs out. */
bool key_table_copy(struct key_table *empty, const struct key_table *table);
/* Empties the table but keeps its memory. */
void key_table_clear(struct key_table *table);
void key_table_free(struct key_table *table);

#endif
