/* SPDX-License-Identifier: MIT */
/* Ranges of addresses, and lists whose items each start with one. */
#ifndef MODEL_SPAN_H
#define MODEL_SPAN_H

#include "base/array.h"
#include "base/numbers.h"

struct span {
	uint64_t address, size;
};

static inline uint64_t span_end(struct span span)
{
	return span.address + span.size;
}

static inline bool span_holds(struct span span, uint64_t address)
{
	return address - span.address < span.size;
}

#define ALL_ADDRESSES ((struct span){ .size = UINT64_MAX })

/* The part of a span from `start` to `end`. It may be empty. */
static inline struct span span_clip(struct span span, uint64_t start, uint64_t end)
{
	start = max_u64(start, span.address);
	end = min_u64(end, span_end(span));
	return (struct span){ .address = start, .size = start < end ? end - start : 0 };
}

enum {
	CACHE_LINE_SIZE = 64
};

static inline struct span cache_line_at(uint64_t address)
{
	return (struct span){ .address = address - address % CACHE_LINE_SIZE,
			      .size = CACHE_LINE_SIZE };
}

struct index_range spans_overlapping_items(const void *items, size_t count, size_t item_size,
					   struct span span);
bool spans_sort_items(void *items, size_t *count, size_t item_size);
size_t spans_after_items(const void *items, size_t count, size_t item_size, uint64_t address);
size_t spans_after_from_items(const void *items, size_t count, size_t item_size, uint64_t address,
			      size_t hint);
const void *spans_find_items(const void *items, size_t count, size_t item_size, uint64_t address);

/*
 * Sorts by address, and then the larger first. Of equal spans only the first is kept. False when
 * memory runs out.
 */
#define spans_sort(list) spans_sort_items((list)->items, &(list)->count, ARRAY_ITEM_SIZE(list))

/* The index of the first item that starts past the address, or the count. */
#define spans_after(list, address)                                                                 \
	spans_after_items((list)->items, (list)->count, ARRAY_ITEM_SIZE(list), address)

/* The same, by a search that widens from `hint`, which is at most the count. */
#define spans_after_from(list, address, hint)                                                      \
	spans_after_from_items((list)->items, (list)->count, ARRAY_ITEM_SIZE(list), address, hint)

/* The items from the innermost that holds a span's start to the last that starts within it. */
#define spans_overlapping(list, span)                                                              \
	spans_overlapping_items((list)->items, (list)->count, ARRAY_ITEM_SIZE(list), span)

/* The innermost item that holds the address, or NULL. */
#define spans_find(list, address)                                                                  \
	spans_find_items((list)->items, (list)->count, ARRAY_ITEM_SIZE(list), address)

#endif
