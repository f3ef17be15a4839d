/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/code_records.h"

#include <pebt/sample.h>

const struct fragment_record *code_records_fragment(const struct code_records *records,
						    uint32_t number)
{
	return number && number < records->fragments.count ? &records->fragments.items[number]
							   : NULL;
}

static bool add_points(struct code_records *records, const struct source_fragment *source,
		       uint32_t fragment)
{
	struct point_record point = { .fragment = fragment };

	for (const struct source_instruction *at = source->instructions;
	     at < source->instructions + source->count; at++) {
		point.target = is_direct_branch(at) ? at->target : 0;
		point.offset = at->offset;
		point.end = at->offset + at->length;
		point.count++;
		point.type =
			(uint8_t)(at->operation == OPERATION_SYSCALL ? BRANCH_SYSCALL : at->type);
		point.way = at->way;
		if (!array_append(&records->instructions,
				  ((struct instruction_record){ .length = at->length,
								.work = at->work.kind })) ||
		    (point.type && !array_append(&records->points, point)))
			return false;
	}
	if (!source->goes_on || point.type == BRANCH_SYSCALL)
		return true;
	point.target = source->pc + source->size;
	point.type = BRANCH_UNKNOWN;
	point.way = source->way;
	return array_append(&records->points, point);
}

static uint32_t shape_of(const struct source_fragment *source)
{
	uint64_t hash = 0;

	for (const struct source_instruction *at = source->instructions;
	     at < source->instructions + source->count; at++) {
		const uint8_t *bytes = source->bytes + at->offset;

		if (at->work.kind != WORK_PADDING)
			hash = hash_word(hash, (uint64_t)at->length << 16 |
						       (uint64_t)bytes[at->modrm_at] << 8 |
						       bytes[at->opcode_at]);
	}
	return (uint32_t)(hash >> 32);
}

uint32_t code_records_add_fragment(struct code_records *records,
				   const struct source_fragment *source,
				   struct fragment_record record, uint64_t source_key)
{
	const uint64_t key[] = { source->pc, source_key,
				 hash_bytes(source->refusal, source->bytes, source->size) };
	uint32_t number = key_table_add(&records->fragment_keys, &key) + 1;

	if (!number || number < records->fragments.count)
		return number;
	if (number > MAX_FRAGMENT_ID || !array_extend(&records->points, 1))
		return 0;
	record.pc = source->pc;
	record.first_instruction = (uint32_t)records->instructions.count;
	record.count = source->count;
	record.shape = shape_of(source);
	record.first_point = (uint32_t)records->points.count;
	if (!add_points(records, source, number) || !array_extend(&records->fragments, number + 1))
		return 0;
	record.point_count = (uint32_t)records->points.count - record.first_point;
	records->fragments.items[number] = record;
	return number;
}

uint32_t code_records_add_function(struct code_records *records, struct function_record function,
				   uint32_t flags, uint64_t source_key)
{
	const uint64_t key[] = { function.entry.address, source_key };
	uint32_t number = key_table_add(&records->function_keys, &key);

	if (number == KEY_NONE ||
	    (number >= records->functions.count && !array_append(&records->functions, function)))
		return KEY_NONE;
	return number | flags | (function.region ? FUNCTION_HAS_REGION : 0);
}

uint32_t code_records_add_site(struct code_records *records, struct code_address site)
{
	return key_table_add(&records->sites, &site);
}

uint32_t code_records_function_of(struct code_records *records,
				  const struct fragment_record *fragment)
{
	return fragment->function != FUNCTION_IS_UNBOUNDED
		       ? fragment->function
		       : code_records_add_function(
				 records, (struct function_record){ .entry = start_of(fragment) },
				 FUNCTION_IS_UNBOUNDED, fragment->mapping);
}

uint32_t code_records_count_before(const struct code_records *records,
				   const struct fragment_record *fragment, uint32_t offset)
{
	uint32_t count = 0;

	for (uint32_t end = 0; end < offset && count < fragment->count; count++)
		end += records->instructions.items[fragment->first_instruction + count].length;
	return count;
}

uint32_t code_records_cycles_before(const struct code_records *records,
				    const struct fragment_record *fragment, uint32_t count)
{
	uint32_t cycles = 0;

	while (count--)
		cycles +=
			work_prices[records->instructions.items[fragment->first_instruction + count]
					    .work]
				.cycles;
	return cycles;
}

struct code_address code_records_address(const struct code_records *records, uint32_t fragment,
					 uint32_t instruction)
{
	const struct fragment_record *record = &records->fragments.items[fragment];
	struct code_address at = start_of(record);

	for (uint32_t i = 0; i < instruction && i < record->count; i++)
		at.address += records->instructions.items[record->first_instruction + i].length;
	return at;
}

struct step_branch code_records_branch(const struct code_records *records, uint32_t point,
				       uint32_t fragment, uint64_t prediction)
{
	struct step_branch branch = { 0 };
	uint64_t type = BRANCH_FROM_KERNEL;

	if (fragment)
		branch.to = start_of(&records->fragments.items[fragment]);
	if (point) {
		const struct point_record *from = &records->points.items[point];

		branch.from = start_of(&records->fragments.items[from->fragment]);
		branch.from.address += from->offset;
		type = from->type;
	}
	branch.flags = type << PEBT_BRANCH_TYPE_SHIFT | prediction;
	return branch;
}

void code_records_free(struct code_records *records)
{
	key_table_free(&records->fragment_keys);
	key_table_free(&records->function_keys);
	key_table_free(&records->sites);
	array_free(&records->fragments);
	array_free(&records->points);
	array_free(&records->functions);
	array_free(&records->instructions);
}
