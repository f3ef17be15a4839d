/* SPDX-License-Identifier: MIT */
/* Sorting by number, for the places where qsort() shows in a profile. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include "base/array.h"

struct sort_item {
	uint64_t key;
	uint64_t value;
};

typedef ARRAY(struct sort_item) sort_list;

/* Ascending by key. It is stable, so sort by the minor key first. False when memory runs out. */
bool sort_items(struct sort_item *items, size_t count);

/* In a sorted list, the index of the first item with at least this key; else the count. */
size_t sort_list_from(const sort_list *list, uint64_t key);

#endif
