/* SPDX-License-Identifier: MIT */
#include "base/word_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum {
	MIN_SLOT_BITS = 8,
	MAX_SLOT_BITS = 26,
	CACHE_LINE_SIZE = 64,
};

static size_t bytes_of(const struct word_map *map, size_t width)
{
	return map->slot_count * (width + 1) * sizeof(*map->words);
}

bool word_map_grow(struct word_map *map, size_t width, size_t more)
{
	unsigned bits =
		(unsigned)max_u64(bit_length(word_map_slots_for(map->used + more)), MIN_SLOT_BITS);
	struct word_map grown = { .hash_shift = 64 - bits };

	if (bits > MAX_SLOT_BITS)
		return false;
	grown.slot_count = (size_t)1 << bits;
	grown.words = aligned_alloc(CACHE_LINE_SIZE, bytes_of(&grown, width));
	if (!grown.words)
		return false;
	grown.seed = hash_seed(grown.words);
	word_map_clear(&grown, width);
	for (size_t at = 0; at < map->slot_count; at++) {
		const uint64_t *slot = word_map_slot(map, width, at);

		if (slot[width])
			*word_map_value(&grown, slot, width, word_map_home(&grown, slot, width)) =
				slot[width];
	}
	word_map_free(map);
	*map = grown;
	return true;
}

void word_map_clear(struct word_map *map, size_t width)
{
	if (map->words)
		memset(map->words, 0, bytes_of(map, width));
	map->used = 0;
}

void word_map_free(struct word_map *map)
{
	free(map->words);
	*map = (struct word_map){ 0 };
}
