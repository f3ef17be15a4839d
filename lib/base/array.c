/* SPDX-License-Identifier: MIT */
#include "base/array.h"

#include <string.h>

#include "base/huge_pages.h"

enum {
	MIN_CAPACITY = 8
};

bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t grown = *capacity + *capacity / 2 + MIN_CAPACITY;
	size_t bytes;
	void *memory;

	if (*capacity && needed <= *capacity)
		return true;
	/* Leave some slack: arrays are reused for the next chunk, which is about as large. */
	if (grown < needed)
		grown = needed < SIZE_MAX / 2 ? needed + needed / 8 : needed;
	if (__builtin_mul_overflow(grown, item_size, &bytes))
		return false;
	memcpy(&memory, items, sizeof(memory));
	memory = with_huge_pages(realloc(memory, bytes));
	if (!memory)
		return false;
	memcpy(items, &memory, sizeof(memory));
	*capacity = grown;
	return true;
}

bool array_grow_zeroed(void *items, size_t *count, size_t *capacity, size_t needed,
		       size_t item_size)
{
	char *memory;

	if (!array_grow(items, capacity, needed, item_size))
		return false;
	memcpy(&memory, items, sizeof(memory));
	memset(memory + *count * item_size, 0, (needed - *count) * item_size);
	*count = needed;
	return true;
}
