/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/code_records.h"

#include "base/numbers.h"

enum {
	MAX_POINTS = 1 << 28 /* what a word of a log has room for */
};

const struct fragment_record *code_records_fragment(const struct code_records *records,
						    uint32_t number)
{
	return number && number < records->fragments.count ? &records->fragments.items[number]
							   : NULL;
}

const struct point_record *code_records_point(const struct code_records *records, uint32_t number)
{
	return number >= FIRST_POINT && number < records->points.count
		       ? &records->points.items[number]
		       : NULL;
}

uint32_t code_records_add_counter(struct code_records *records, uint32_t point, uint32_t target)
{
	const uint64_t key[] = { pack_pair(point, target) };
	uint32_t number = key_table_add(&records->counter_keys, &key);

	if (number >= MAX_COUNTERS || !array_extend(&records->counters, number + 1))
		return KEY_NONE;
	records->counters.items[number] =
		(struct counter_record){ .point = point, .target = target };
	return number;
}

static bool add_points(struct code_records *records, const struct source_fragment *source,
		       uint32_t fragment)
{
	uint32_t cut = records->fragments.items[fragment].lineage;
	struct point_record point = {
		.fragment = fragment,
		.last_syscall = cut >= FIRST_POINT ? records->points.items[cut].last_syscall : 0
	};

	for (const struct source_instruction *at = source->instructions;
	     at < source->instructions + source->count; at++) {
		point.offset = at->offset;
		point.count++;
		point.type =
			(uint8_t)(at->operation == OPERATION_SYSCALL ? BRANCH_SYSCALL : at->type);
		if (!array_append(&records->lengths, at->length) ||
		    (point.type && !array_append(&records->points, point)))
			return false;
		if (point.type != BRANCH_SYSCALL)
			continue;
		point.last_syscall = (uint32_t)records->points.count - 1;
		if (code_records_add_counter(records, point.last_syscall, 0) == KEY_NONE)
			return false;
	}
	point.type = BRANCH_UNKNOWN;
	return !source->goes_on || array_append(&records->points, point);
}

uint32_t code_records_add_fragment(struct code_records *records,
				   const struct source_fragment *source, uint32_t lineage,
				   uint32_t mapping, uint64_t source_key)
{
	const uint64_t key[] = { source->pc, hash_word(source_key, lineage),
				 hash_bytes(source->refusal, source->bytes, source->size) };
	uint32_t number = key_table_add(&records->fragment_keys, &key) + 1;

	if (!number || number < records->fragments.count)
		return number;
	if (records->points.count > MAX_POINTS || !array_extend(&records->points, FIRST_POINT) ||
	    !array_extend(&records->fragments, number + 1))
		return 0;
	records->fragments.items[number] =
		(struct fragment_record){ .pc = source->pc,
					  .mapping = mapping,
					  .lineage = lineage,
					  .lengths = (uint32_t)records->lengths.count,
					  .count = source->count,
					  .first_point = (uint32_t)records->points.count,
					  .first_counter = (uint32_t)records->counters.count };
	return add_points(records, source, number) ? number : 0;
}

void code_records_free(struct code_records *records)
{
	key_table_free(&records->fragment_keys);
	key_table_free(&records->counter_keys);
	array_free(&records->fragments);
	array_free(&records->points);
	array_free(&records->counters);
	array_free(&records->lengths);
}
