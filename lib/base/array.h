/* SPDX-License-Identifier: MIT */
/*
 * Growable arrays of any type. A zeroed array is empty.
 * The macros evaluate their arguments more than once, and give false when memory runs out.
 */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type)                                                                                \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

typedef ARRAY(uint64_t) u64_array;
typedef ARRAY(uint32_t) u32_array;

/* `items` is the address of the array's pointer. */
bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);
bool array_grow_zeroed(void *items, size_t *count, size_t *capacity, size_t needed,
		       size_t item_size);

#define ARRAY_ITEM_SIZE(array) sizeof(__typeof__(*(array)->items))

/* Makes room for `needed` items in all. Afterwards `items` is not NULL, even for none. */
#define array_reserve(array, needed)                                                               \
	((size_t)(needed) < (array)->capacity ||                                                   \
	 array_grow(&(array)->items, &(array)->capacity, (needed), ARRAY_ITEM_SIZE(array)))

/* Sets the count. New items are not initialised. */
#define array_resize(array, needed)                                                                \
	(array_reserve(array, needed) && ((array)->count = (needed), true))

/* Raises the count to at least `needed`. New items are zero. */
#define array_extend(array, needed)                                                                \
	(((size_t)(needed) <= (array)->count && (array)->items) ||                                 \
	 array_grow_zeroed(&(array)->items, &(array)->count, &(array)->capacity, (needed),         \
			   ARRAY_ITEM_SIZE(array)))

/* Makes it exactly `needed` items, all zero. */
#define array_reset(array, needed) ((array)->count = 0, array_extend(array, needed))

#define array_append(array, item)                                                                  \
	(array_reserve(array, (array)->count + 1) &&                                               \
	 ((array)->items[(array)->count++] = (item), true))

/* Appends every item of another array of the same type. */
#define array_append_all(array, other)                                                             \
	(!(other)->count || (array_reserve(array, (array)->count + (other)->count) &&              \
			     (memcpy((array)->items + (array)->count, (other)->items,              \
				     (other)->count * ARRAY_ITEM_SIZE(array)),                     \
			      (array)->count += (other)->count, true)))

/*
 * Points `item` at each item in turn. The count is tested first, since an empty array
 * may be NULL.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define array_each(item, array)                                                                    \
	for (__typeof__(*(array)->items) *item = (array)->items;                                   \
	     (array)->count && (item) < (array)->items + (array)->count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Keeps the items for which `condition` holds. It may use `item`, which points at each in turn. */
#define array_filter(item, array, condition)                                                       \
	do {                                                                                       \
		size_t kept_ = 0;                                                                  \
		array_each (item, array)                                                           \
			if (condition)                                                             \
				(array)->items[kept_++] = *(item);                                 \
		(array)->count = kept_;                                                            \
	} while (0)

#define array_sort(array, compare)                                                                 \
	((array)->count > 1                                                                        \
		 ? qsort((array)->items, (array)->count, ARRAY_ITEM_SIZE(array), compare)          \
		 : (void)0)

#define array_free(array)                                                                          \
	(free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#endif
