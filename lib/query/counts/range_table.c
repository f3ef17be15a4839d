/* SPDX-License-Identifier: MIT */
#include "query/counts/range_table.h"

struct range_key {
	uint64_t start, branches;
};

static uint32_t origin_of(const struct range_tally *range, const uint32_t *branch_numbers)
{
	return range->origin ? branch_numbers[range->origin - 1] + 1 : 0;
}

static bool number_ranges(struct range_table *table, const struct range_tally *ranges, size_t count,
			  const uint32_t *branch_numbers, uint32_t *numbers)
{
	struct range_key keys[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		keys[i] = (struct range_key){ .start = ranges[i].start,
					      .branches = pack_pair(
						      branch_numbers[ranges[i].branch],
						      origin_of(&ranges[i], branch_numbers) << 1 |
							      ranges[i].resumes) };
	if (!key_table_add_group(&table->keys, keys, count, numbers) ||
	    !array_extend(&table->ranges, table->keys.count))
		return false;
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&table->ranges.items[numbers[i]]);
	return true;
}

bool range_table_add(struct range_table *table, const struct range_tally *ranges, size_t count,
		     const struct buffer *bins, const uint32_t *branch_numbers)
{
	uint32_t numbers[KEY_GROUP_SIZE];
	size_t bins_start = 0;

	for (size_t i = 0; i < count; bins_start = ranges[i++].bins_end) {
		struct range *sum;
		uint32_t number;

		if (i % KEY_GROUP_SIZE == 0 &&
		    !number_ranges(table, &ranges[i], min_u64(count - i, KEY_GROUP_SIZE),
				   branch_numbers, numbers))
			return false;
		number = numbers[i % KEY_GROUP_SIZE];
		sum = &table->ranges.items[number];
		sum->start = ranges[i].start;
		sum->branch = branch_numbers[ranges[i].branch];
		sum->origin = origin_of(&ranges[i], branch_numbers) & INT32_MAX;
		sum->resumes = ranges[i].resumes;
		tally_add(&sum->tally, &ranges[i].tally);
		if (ranges[i].bins_end > bins_start &&
		    !histograms_add(&table->cycles, number, bins->data + bins_start,
				    ranges[i].bins_end - bins_start))
			return false;
	}
	return true;
}

void range_table_free(struct range_table *table)
{
	key_table_free(&table->keys);
	array_free(&table->ranges);
	histograms_free(&table->cycles);
}
