/* SPDX-License-Identifier: MIT */
#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum {
	BLOCK_SIZE = 4000
};

struct arena_block {
	struct arena_block *older;
	size_t used, size;
	alignas(max_align_t) char bytes[];
};

static struct arena_block *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = calloc(1, sizeof(*block) + size);

	if (!block)
		return NULL;
	block->older = arena->newest;
	block->size = size;
	arena->newest = block;
	arena->size += size;
	return block;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->newest;
	size_t padded = align_up(size, alignof(max_align_t));

	if (size > SIZE_MAX / 2)
		block = NULL;
	else if (!block || block->size - block->used < padded)
		block = add_block(arena, padded > BLOCK_SIZE ? padded : BLOCK_SIZE);
	if (!block) {
		arena->failed = true;
		return NULL;
	}
	block->used += padded;
	return block->bytes + block->used - padded;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size + 1);

	if (copy && size)
		memcpy(copy, data, size);
	return copy;
}

char *arena_string(struct arena *arena, const char *text)
{
	return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *text;

	va_start(arguments, format);
	size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);
	text = arena_alloc(arena, size);
	if (!text)
		return NULL;
	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

void arena_absorb(struct arena *arena, struct arena *other)
{
	struct arena_block **end = &other->newest;

	arena->size += other->size;
	while (*end)
		end = &(*end)->older;
	*end = arena->newest;
	arena->newest = other->newest;
	arena->failed |= other->failed;
	*other = (struct arena){ 0 };
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
