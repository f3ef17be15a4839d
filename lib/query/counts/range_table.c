/* SPDX-License-Identifier: MIT */
#include "query/counts/range_table.h"

struct range_key {
	uint64_t start, others;
};

static struct range_key key_of(const struct range *range)
{
	return (struct range_key){ .start = range->start,
				   .others = pack_pair(range->branch, (uint32_t)range->origin << 1 |
									      range->resumes) };
}

uint32_t range_table_find_other(const struct range_table *table, const struct range *range)
{
	const struct range_key key = key_of(range);
	uint32_t other = key_table_find(&table->other_keys, &key);

	return other == KEY_NONE ? KEY_NONE : table->others.items[other];
}

static uint32_t append(struct range_table *table, const struct range *range)
{
	const struct packed_range packed = { .start = range->start,
					     .branch = range->branch,
					     .origin = range->origin,
					     .resumes = range->resumes };
	const struct range_key key = key_of(range);
	uint32_t number = (uint32_t)table->packed.count;

	if (!array_append(&table->packed, packed))
		return KEY_NONE;
	if (!table->firsts.items[range->branch])
		table->firsts.items[range->branch] = number + 1;
	else if (!array_append(&table->others, number) ||
		 key_table_insert_words(&table->other_keys, KEY_WORDS(&key)) == KEY_NONE)
		return KEY_NONE;
	return number;
}

uint32_t range_table_add(struct range_table *table, const struct range *range)
{
	uint32_t number = range_table_find(table, range);

	if (number == KEY_NONE)
		number = append(table, range);
	return number != KEY_NONE && packed_tally_add(&table->packed.items[number].tally,
						      &table->wide, &range->tally)
		       ? number
		       : KEY_NONE;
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
