/* SPDX-License-Identifier: MIT */
#include "query/counts/range_table.h"

uint32_t range_table_number(struct range_table *table, const struct range *range)
{
	const uint64_t key[] = { range->start,
				 pack_pair(range->branch,
					   (uint32_t)range->origin << 1 | range->resumes) };
	uint32_t *known = &table->firsts.items[range->branch];

	if (*known) {
		uint32_t other = key_table_add(&table->other_keys, &key);

		if (other == KEY_NONE || !array_extend(&table->others, other + 1))
			return KEY_NONE;
		known = &table->others.items[other];
	}
	if (!*known) {
		if (!array_append(&table->packed,
				  ((struct packed_range){ .start = range->start,
							  .branch = range->branch,
							  .origin = range->origin,
							  .resumes = range->resumes })))
			return KEY_NONE;
		*known = (uint32_t)table->packed.count;
	}
	return *known - 1;
}

void range_table_renumber(struct range_table *table, const u32_array *numbers)
{
	array_each (range, &table->packed) {
		range->branch = numbers->items[range->branch];
		if (range->origin)
			range->origin = (numbers->items[range->origin - 1] + 1) & INT32_MAX;
	}
}

void range_table_finish(struct range_table *table)
{
	array_free(&table->firsts);
	key_table_free(&table->other_keys);
	array_free(&table->others);
}

void range_table_free(struct range_table *table)
{
	range_table_finish(table);
	array_free(&table->packed);
	array_free(&table->wide);
	histograms_free(&table->cycles);
}
