/* SPDX-License-Identifier: MIT */
#include "arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"

/* Each request has a block of its own, so that a sanitizer sees any overrun. */
struct arena_block {
	struct arena_block *older;
	max_align_t data[];
};

void *arena_array(struct arena *arena, size_t count, size_t item_size)
{
	struct arena_block *block = NULL;

	if (count <= (SIZE_MAX - sizeof(*block)) / item_size)
		block = calloc(1, sizeof(*block) + count * item_size);
	if (!block)
		fail("out of memory");
	block->older = arena->newest;
	arena->newest = block;
	return block->data;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_array(arena, size, 1);

	if (size > 0)
		memcpy(copy, data, size);
	return copy;
}

void arena_clear(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
}
