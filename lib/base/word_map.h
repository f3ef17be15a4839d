/* SPDX-License-Identifier: MIT */
/*
 * A hash table for the innermost loops. It maps a key of a few words to one word, which lies beside
 * the key, so that a lookup costs one cache miss where a key_table's costs two. It takes several
 * times the memory. A zeroed map is empty.
 *
 * A key has 1 or 3 words, as many in every call on one map, so that no slot straddles a cache line.
 */
#ifndef BASE_WORD_MAP_H
#define BASE_WORD_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/hash.h"

struct word_map {
	uint64_t *words; /* for each slot its key, and then its value, which is 0 if it is free */
	size_t slot_count, used;
	uint64_t seed;
	unsigned hash_shift;
};

enum {
	CACHE_LINE_WORDS = 8
};

/* Collisions cost less than the cache misses of a sparser map would. */
static inline size_t word_map_slots_for(size_t keys)
{
	return keys + keys / 3;
}

bool word_map_grow(struct word_map *map, size_t width, size_t more);

/* Makes room for so many new keys. The slots may move. False when memory runs out. */
static inline bool word_map_reserve(struct word_map *map, size_t width, size_t more)
{
	return word_map_slots_for(map->used + more) < map->slot_count ||
	       word_map_grow(map, width, more);
}

static ALWAYS_INLINE uint64_t *word_map_slot(const struct word_map *map, size_t width, size_t slot)
{
	return &map->words[slot * (width + 1)];
}

/* Gives the slot at which the search for a key starts, and begins to load it. */
static ALWAYS_INLINE uint32_t word_map_home(const struct word_map *map, const uint64_t *key,
					    size_t width)
{
	/* At the start of a cache line, so that the first collisions cost no other. */
	uint32_t home = (uint32_t)((hash_words(map->seed, key, width) >> map->hash_shift) &
				   ~(CACHE_LINE_WORDS / (width + 1) - 1));

	__builtin_prefetch(word_map_slot(map, width, home));
	return home;
}

/*
 * Returns a pointer to the key's value. If that is 0 the key is new, and the caller must store a
 * nonzero value.
 */
static ALWAYS_INLINE uint64_t *word_map_value(struct word_map *map, const uint64_t *key,
					      size_t width, size_t home)
{
	for (size_t at = home;; at = (at + 1) & (map->slot_count - 1)) {
		uint64_t *slot = word_map_slot(map, width, at), difference = 0;

		if (UNLIKELY(!slot[width])) {
			for (size_t i = 0; i < width; i++)
				slot[i] = key[i];
			map->used++;
			return &slot[width];
		}
#pragma GCC unroll 4
		for (size_t i = 0; i < width; i++)
			difference |= slot[i] ^ key[i];
		if (!UNLIKELY(difference))
			return &slot[width];
	}
}

void word_map_free(struct word_map *map);

#endif
