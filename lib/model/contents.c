/* SPDX-License-Identifier: MIT */
#include "model/contents.h"

#include <string.h>

#include "base/sort.h"

/* Symbols nest only where assembly code names parts of a function. */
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
		order[i] = (struct sort_item){ ~span_at(items, item_size, i)->size, i };
	if (!sort_items(order, count))
		return false;
	for (size_t i = 0; i < count; i++)
		order[i].key = span_at(items, item_size, order[i].value)->address;
	return sort_items(order, count);
}

/* By address, and the larger first. */
static bool sort_spans(void *items, size_t *count, size_t item_size)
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

#define SORT(list) sort_spans((list)->items, &(list)->count, ARRAY_ITEM_SIZE(list))

bool contents_sort(struct contents *contents)
{
	return SORT(&contents->segments) && SORT(&contents->symbols) && SORT(&contents->lines) &&
	       SORT(&contents->code);
}

bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address)
{
	const struct segment *found = NULL;

	/* Segments may share bytes of the file, and only an executable one can have been run. */
	for (size_t i = 0; i < contents->segments.count; i++) {
		const struct segment *segment = &contents->segments.items[i];

		if (offset - segment->offset < segment->span.size && !(found && found->executable))
			found = segment;
	}
	if (found)
		*address = offset - found->offset + found->span.address;
	return found;
}

static const void *find_span(const void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (span_at(items, item_size, middle)->address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t back = 1; back <= low && back <= MAX_NESTING; back++)
		if (span_holds(*span_at(items, item_size, low - back), address))
			return span_at(items, item_size, low - back);
	return NULL;
}

#define FIND(list, address) find_span((list)->items, (list)->count, ARRAY_ITEM_SIZE(list), address)

const struct symbol *contents_symbol(const struct contents *contents, uint64_t address)
{
	return FIND(&contents->symbols, address);
}

void contents_free(struct contents *contents)
{
	array_free(&contents->segments);
	array_free(&contents->symbols);
	array_free(&contents->lines);
	array_free(&contents->code);
	arena_free(&contents->arena);
	*contents = (struct contents){ 0 };
}
