/* SPDX-License-Identifier: MIT */
/*
 * A digital search tree: each level branches on one more bit of the key. It needs no balancing,
 * and no input can make a path longer than a key has bits.
 */
#include "map.h"

#include <stdbool.h>
#include <string.h>

struct map_node {
	struct key key;
	void *value;
	struct map_node *children[2];
};

static bool has_key(const struct map_node *node, const struct key *key)
{
	return memcmp(node->key.words, key->words, sizeof(key->words)) == 0;
}

/* Low bits vary most, so those of every word come first. */
static size_t branch_at(const struct key *key, size_t depth)
{
	return (key->words[depth % KEY_WORDS] >> (depth / KEY_WORDS)) & 1;
}

void *map_get(const struct map *map, struct key key)
{
	const struct map_node *node = map->root;

	for (size_t depth = 0; node && !has_key(node, &key); depth++)
		node = node->children[branch_at(&key, depth)];
	return node ? node->value : NULL;
}

void map_put(struct map *map, struct arena *arena, struct key key, void *value)
{
	struct map_node **link = &map->root;

	for (size_t depth = 0; *link && !has_key(*link, &key); depth++)
		link = &(*link)->children[branch_at(&key, depth)];
	if (!*link)
		*link = arena_array(arena, 1, sizeof(struct map_node));
	(*link)->key = key;
	(*link)->value = value;
}
