/* SPDX-License-Identifier: MIT */
#include "model/span.h"

#include <string.h>

#include "base/sort.h"

/* Spans nest only where assembly code names parts of a function. */
enum {
	MAX_NESTING = 8
};

static const struct span *span_at(const void *items, size_t item_size, size_t index)
{
	return (const void *)((const char *)items + index * item_size);
}

static bool order_spans(const void *items, size_t count, size_t item_size, struct sort_item *order)
{
	for (size_t i = 0; i < count; i++)
		order[i] = (struct sort_item){ .key = ~span_at(items, item_size, i)->size,
					       .value = i };
	if (!sort_items(order, count))
		return false;
	for (size_t i = 0; i < count; i++)
		order[i].key = span_at(items, item_size, order[i].value)->address;
	return sort_items(order, count);
}

static bool is_in_order(const void *items, size_t count, size_t item_size)
{
	for (size_t i = 1; i < count; i++)
		if (span_at(items, item_size, i - 1)->address >=
		    span_at(items, item_size, i)->address)
			return false;
	return true;
}

static bool sort_distinct(void *items, size_t *count, size_t item_size)
{
	struct sort_item *order = calloc(*count + 1, sizeof(*order));
	char *sorted = calloc(*count + 1, item_size);
	bool ok = order && sorted && order_spans(items, *count, item_size, order);
	size_t kept = 0;

	for (size_t i = 0; ok && i < *count; i++) {
		const struct span *span = span_at(items, item_size, order[i].value);

		if (!kept || memcmp(span, span_at(sorted, item_size, kept - 1), sizeof(*span)) != 0)
			memcpy(sorted + kept++ * item_size, span, item_size);
	}
	if (kept) {
		memcpy(items, sorted, kept * item_size);
		*count = kept;
	}
	free(order);
	free(sorted);
	return ok;
}

bool spans_sort_items(void *items, size_t *count, size_t item_size)
{
	return is_in_order(items, *count, item_size) || sort_distinct(items, count, item_size);
}

size_t spans_after_items(const void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t low = 0;

	/* The comparisons are unpredictable, so this binary search is branch-free. */
	for (; count; count /= 2)
		low += (count - count / 2) &
		       (0 -
			(size_t)(span_at(items, item_size, low + count / 2)->address <= address));
	return low;
}

size_t spans_after_from_items(const void *items, size_t count, size_t item_size, uint64_t address,
			      size_t hint)
{
	size_t low = hint, high = hint;

	for (size_t step = 2; low && span_at(items, item_size, low - 1)->address > address;
	     step *= 4)
		low -= min_u64(low, step);
	for (size_t step = 2; high < count && span_at(items, item_size, high)->address <= address;
	     step *= 4)
		high = min_u64(high + step, count);
	return low == high ? low
			   : low + spans_after_items(span_at(items, item_size, low), high - low,
						     item_size, address);
}

const void *spans_find_items(const void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t after = spans_after_items(items, count, item_size, address);

	for (size_t back = 1; back <= after && back <= MAX_NESTING; back++)
		if (span_holds(*span_at(items, item_size, after - back), address))
			return span_at(items, item_size, after - back);
	return NULL;
}

struct index_range spans_overlapping_items(const void *items, size_t count, size_t item_size,
					   struct span span)
{
	const char *holder = spans_find_items(items, count, item_size, span.address);

	return (struct index_range){
		.first = holder ? (size_t)(holder - (const char *)items) / item_size
				: spans_after_items(items, count, item_size, span.address),
		.end = spans_after_items(items, count, item_size, span_end(span) - 1)
	};
}
