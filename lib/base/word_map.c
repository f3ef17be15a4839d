/* SPDX-License-Identifier: MIT */
#include "base/word_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/huge_pages.h"
#include "base/numbers.h"

enum {
	MIN_SLOT_BITS = 8,
	MAX_SLOT_BITS = 26,
};

bool word_map_grow(struct word_map *map, size_t width, size_t more)
{
	unsigned bits =
		(unsigned)max_u64(bit_length(word_map_slots_for(map->used + more)), MIN_SLOT_BITS);
	struct word_map grown = { .hash_shift = 64 - bits };

	if (bits > MAX_SLOT_BITS)
		return false;
	grown.slot_count = (size_t)1 << bits;
	grown.words = allocate_table(grown.slot_count, (width + 1) * sizeof(*grown.words));
	if (!grown.words)
		return false;
	grown.seed = hash_seed(grown.words);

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

void word_map_free(struct word_map *map)
{
	free(map->words);
	*map = (struct word_map){ 0 };
}
