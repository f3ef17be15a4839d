/* SPDX-License-Identifier: MIT */
/* Memory that is freed all at once. */
#ifndef REFERENCE_ARENA_H
#define REFERENCE_ARENA_H

#include <stddef.h>

/* All zeros is an empty arena. */
struct arena {
	struct arena_block *newest;
};

/* Returns zeroed memory, and never NULL, even for a count of 0. */
void *arena_array(struct arena *arena, size_t count, size_t item_size);
void *arena_copy(struct arena *arena, const void *data, size_t size);

/* Frees everything, and leaves the arena ready for more. */
void arena_clear(struct arena *arena);

#endif
