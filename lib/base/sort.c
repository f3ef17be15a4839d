/* SPDX-License-Identifier: MIT */
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/huge_pages.h"

enum {
	DIGIT_BITS = 8,
	DIGITS = 1 << DIGIT_BITS,
	FEW_ITEMS = 48,
};

static void insertion_sort(struct sort_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct sort_item item = items[i];
		size_t at = i;

		for (; at > 0 && items[at - 1].key > item.key; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void sort_by_digit(const struct sort_item *from, struct sort_item *to, size_t count,
			  unsigned shift)
{
	size_t starts[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

bool sort_items(struct sort_item *items, size_t count)
{
	struct sort_item *spare, *from = items, *to;
	uint64_t varying_bits = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying_bits |= items[i].key ^ items[0].key;
		sorted &= items[i - 1].key <= items[i].key;
	}
	if (sorted || count <= FEW_ITEMS) {
		insertion_sort(items, count);
		return true;
	}
	spare = with_huge_pages(calloc(count, sizeof(*spare)));
	if (!spare)
		return false;
	to = spare;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		struct sort_item *filled = to;

		if ((varying_bits >> shift) % DIGITS == 0)
			continue;
		sort_by_digit(from, to, count, shift);
		to = from;
		from = filled;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
	free(spare);
	return true;
}

size_t sort_list_from(const sort_list *list, uint64_t key)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->items[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
