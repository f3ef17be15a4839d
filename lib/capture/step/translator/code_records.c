/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/code_records.h"

#include <pebt/sample.h>

#include "base/numbers.h"

const struct fragment_record *code_records_fragment(const struct code_records *records,
						    uint32_t number)
{
	return number && number < records->fragments.count ? &records->fragments.items[number]
							   : NULL;
}

/* Number 0 stands for none. */
static uint32_t next_id(const struct code_records *records)
{
	return (uint32_t)max_u64(records->fragments.count, 1);
}

static bool make_room(struct code_records *records, size_t fragments, size_t points)
{
	return next_id(records) + fragments <= MAX_FRAGMENT_ID &&
	       array_extend(&records->fragments, 1) && array_extend(&records->points, 1) &&
	       array_reserve(&records->fragments, records->fragments.count + fragments) &&
	       array_reserve(&records->points, records->points.count + points);
}

uint32_t code_records_add_fragment(struct code_records *records, const struct passage *passage,
				   struct fragment_record record, uint64_t source_key)
{
	const uint64_t key[] = { record.pc, hash_word(source_key, passage->hash) };
	uint32_t number = key_table_add(&records->fragment_keys, &key);

	if (number == KEY_NONE || !array_extend(&records->ids, number + 1))
		return 0;
	if (records->ids.items[number]) {
		/* Its mapping may have grown, or have other permissions. */
		records->fragments.items[records->ids.items[number]].known_mapping =
			record.known_mapping;
		return records->ids.items[number];
	}
	if (!make_room(records, 1, passage->point_count) ||
	    !array_reserve(&records->instructions, records->instructions.count + passage->count))
		return 0;
	record.hash = passage->hash;
	record.first_instruction = (uint32_t)records->instructions.count;
	record.first_point = (uint32_t)records->points.count;
	record.shape = passage->shape;
	record.original = next_id(records);
	record.count = passage->count;
	record.point_count = passage->point_count;
	records->fragments.items[records->fragments.count++] = record;
	memcpy(records->instructions.items + records->instructions.count, passage->instructions,
	       passage->count * sizeof(*passage->instructions));
	records->instructions.count += passage->count;
	for (size_t i = 0; i < passage->point_count; i++) {
		struct point_record *point = &records->points.items[records->points.count++];

		*point = passage->points[i];
		point->target += point->target ? record.pc - passage->pc : 0;
		point->fragment = record.original;
	}
	return records->ids.items[number] = record.original;
}

static void add_points_of(struct code_records *records, const struct stretch *stretch)
{
	const struct fragment_record *original = &records->fragments.items[stretch->original];
	const struct source_fragment *source = stretch->source;

	for (size_t i = 0; i < original->point_count; i++) {
		struct point_record point = records->points.items[original->first_point + i];

		if (point.type ? point.count <= stretch->first || point.count > stretch->end
			       : !stretch_goes_on(stretch))
			continue;
		point.way = point.type ? source->instructions[point.count - 1].way : source->way;
		records->points.items[records->points.count++] = point;
	}
	if (stretch->is_joined && stretch[1].is_silent)
		records->points.items[records->points.count - 1].next = stretch->id + 1;
}

bool code_records_add_route(struct code_records *records, struct stretch *stretches, size_t count)
{
	size_t leg_end;

	if (!make_room(records, count, count * (MAX_SOURCE_INSTRUCTIONS + 1)))
		return false;
	for (struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
		struct fragment_record record = records->fragments.items[stretch->original];

		stretch->id = next_id(records);
		record.first_point = (uint32_t)records->points.count;
		record.count = stretch->end;
		record.parent = stretch->is_detour ? stretches[stretch->parent].id : 0;
		records->fragments.items[records->fragments.count++] = record;
		add_points_of(records, stretch);
	}
	leg_end = records->points.count;
	for (size_t i = count; i-- > 0;) {
		struct fragment_record *record = &records->fragments.items[stretches[i].id];

		record->point_count = (uint8_t)(leg_end - record->first_point);
		leg_end = stretches[i].is_silent ? leg_end : record->first_point;
	}
	return true;
}

uint32_t code_records_next_in_leg(const struct code_records *records, uint32_t stretch)
{
	const struct fragment_record *record = code_records_fragment(records, stretch);

	for (size_t i = 0; record && i < record->point_count; i++)
		if (records->points.items[record->first_point + i].next)
			return records->points.items[record->first_point + i].next;
	return 0;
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
	array_free(&records->ids);
	array_free(&records->fragments);
	array_free(&records->points);
	array_free(&records->functions);
	array_free(&records->instructions);
}
