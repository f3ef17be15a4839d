/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/passage.h"

#include "capture/step/translator/fragment_code.h"

/* It wastes few bytes, and few links need padding to stay within it. */
enum {
	FRAGMENT_ALIGNMENT = 16
};

static uint8_t list_points(const struct source_fragment *source, struct point_record *points)
{
	struct point_record point = { 0 };

	for (const struct source_instruction *at = source->instructions;
	     at < source->instructions + source->count; at++) {
		point.target = is_direct_branch(at) ? at->target : 0;
		point.offset = at->offset;
		point.end = at->offset + at->length;
		point.count++;
		point.type =
			(uint8_t)(at->operation == OPERATION_SYSCALL ? BRANCH_SYSCALL : at->type);
		point.way = at->way;
		points[point.number] = point;
		if (point.type)
			point.number++;
	}
	if (!source->goes_on || point.type == BRANCH_SYSCALL)
		return point.number;
	point.target = source->pc + source->size;
	point.type = BRANCH_UNKNOWN;
	point.way = source->way;
	points[point.number] = point;
	return point.number + 1;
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

const struct passage *passage_make(struct passage_draft *draft, const struct settings *settings,
				   const struct code_reader *reader)
{
	struct source_fragment *source = &draft->source;
	const struct stretch whole = stretch_of(source);
	struct parcel *parcel = (struct parcel *)(void *)draft->parcel;

	stretches_number_ways(&whole, 1);
	assembler_begin(&draft->assembler, settings, FRAGMENT_ALIGNMENT);
	draft->assembler.is_movable = reader->is_movable;
	put_fragment(&draft->assembler, &whole, reader);
	if (draft->assembler.has_overflowed)
		return NULL;
	assembler_pack(&draft->assembler, parcel);
	for (size_t i = 0; i < source->count; i++)
		draft->instructions[i] =
			(struct instruction_record){ .length = source->instructions[i].length,
						     .work = source->instructions[i].work.kind };
	draft->passage = (struct passage){ .pc = source->pc,
					   .hash = source_fragment_hash(source),
					   .shape = shape_of(source),
					   .size = source->size,
					   .count = (uint8_t)source->count,
					   .point_count = list_points(source, draft->points),
					   .points = draft->points,
					   .instructions = draft->instructions,
					   .bytes = source->bytes,
					   .parcel = parcel };
	return &draft->passage;
}

static const void *copy_to(uint8_t **to, const void *from, size_t size)
{
	*to += size;
	return memcpy(*to - size, from, size);
}

const struct passage *passage_copy(const struct passage *passage, struct arena *arena)
{
	size_t parcel = parcel_size(passage->parcel),
	       points = passage->point_count * sizeof(*passage->points),
	       instructions = passage->count * sizeof(*passage->instructions);
	struct passage *copy =
		arena_alloc(arena, sizeof(*copy) + parcel + points + instructions + passage->size);
	uint8_t *rest;

	if (!copy)
		return NULL;
	*copy = *passage;
	rest = (uint8_t *)(copy + 1);
	copy->parcel = copy_to(&rest, passage->parcel, parcel);
	copy->points = copy_to(&rest, passage->points, points);
	copy->instructions = copy_to(&rest, passage->instructions, instructions);
	copy->bytes = copy_to(&rest, passage->bytes, passage->size);
	return copy;
}
