/* SPDX-License-Identifier: MIT */
/* Many small allocations that are freed together. A zeroed arena is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

struct arena {
	struct arena_block *newest;
	size_t size; /* of all its blocks */
	bool failed; /* some allocation returned NULL; lets a run of them be checked once */
};

/* The memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t size);

/* The copy is followed by a NUL byte, so this also copies strings of known length. */
void *arena_copy(struct arena *arena, const void *data, size_t size);

/* Gives NULL for NULL. */
char *arena_string(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Takes over all the allocations of `other`, and leaves it empty. */
void arena_absorb(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);

#endif
