/* SPDX-License-Identifier: MIT */
/* A map from a few numbers to a pointer. */
#ifndef REFERENCE_MAP_H
#define REFERENCE_MAP_H

#include <stdint.h>

#include "arena.h"

enum {
	KEY_WORDS = 3
};

struct key {
	uint64_t words[KEY_WORDS];
};

/* All zeros is an empty map. */
struct map {
	struct map_node *root;
};

/* Returns NULL if the key is absent. */
void *map_get(const struct map *map, struct key key);

/* Replaces any value that the key had. */
void map_put(struct map *map, struct arena *arena, struct key key, void *value);

#endif
