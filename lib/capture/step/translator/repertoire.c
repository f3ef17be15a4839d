/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/repertoire.h"

enum {
	MOST_DECODED_BYTES = 1 << 27
};

struct decoded_passage {
	uint64_t pc; /* in the process that it was read from */
	uint16_t size;
	uint8_t count, way;
	bool goes_on, needs_flags;
	uint8_t bytes[]; /* the code, and then the instructions */
};

static size_t kept_size(const struct repertoire *repertoire)
{
	return repertoire->keeps_operands ? sizeof(struct source_instruction)
					  : offsetof(struct source_instruction, work.operands);
}

struct passage repertoire_passage(struct repertoire *repertoire, uint32_t number)
{
	struct passage passage = { 0 };

	pthread_mutex_lock(&repertoire->lock);
	if (number)
		passage = repertoire->passages.items[number - 1];
	pthread_mutex_unlock(&repertoire->lock);
	return passage;
}

struct passage repertoire_find(struct repertoire *repertoire, uint64_t code, uint64_t offset)
{
	const uint64_t key[] = { code, offset };
	uint32_t number;

	pthread_mutex_lock(&repertoire->lock);
	number = key_table_find(&repertoire->keys, &key) + 1;
	pthread_mutex_unlock(&repertoire->lock);
	return repertoire_passage(repertoire, number);
}

uint32_t repertoire_add(struct repertoire *repertoire, uint64_t code, uint64_t offset,
			uint32_t previous)
{
	const uint64_t key[] = { code, offset };
	uint32_t number = 0;

	pthread_mutex_lock(&repertoire->lock);
	if (array_reserve(&repertoire->passages, repertoire->passages.count + 1))
		number = key_table_add(&repertoire->keys, &key) + 1;
	if (number > repertoire->passages.count)
		repertoire->passages.items[repertoire->passages.count++] =
			(struct passage){ .number = number, .offset = offset };
	/* Two processes may begin at once. A link only ever leads to a later passage. */
	if (previous && previous < number && !repertoire->passages.items[previous - 1].next)
		repertoire->passages.items[previous - 1].next = number;
	pthread_mutex_unlock(&repertoire->lock);
	return number;
}

void repertoire_keep(struct repertoire *repertoire, uint32_t number,
		     const struct source_fragment *source)
{
	size_t each = kept_size(repertoire);
	struct decoded_passage *decoded = NULL;

	pthread_mutex_lock(&repertoire->lock);
	if (repertoire->decoded.size < MOST_DECODED_BYTES &&
	    !repertoire->passages.items[number - 1].decoded)
		decoded = arena_alloc(&repertoire->decoded,
				      sizeof(*decoded) + source->size + source->count * each);
	if (decoded) {
		*decoded = (struct decoded_passage){ .pc = source->pc,
						     .size = source->size,
						     .count = (uint8_t)source->count,
						     .way = source->way,
						     .goes_on = source->goes_on,
						     .needs_flags = source->needs_flags };
		memcpy(decoded->bytes, source->bytes, source->size);
		for (size_t i = 0; i < source->count; i++)
			memcpy(decoded->bytes + source->size + i * each, &source->instructions[i],
			       each);
		repertoire->passages.items[number - 1].decoded = decoded;
	}
	pthread_mutex_unlock(&repertoire->lock);
}

static void move_instruction(struct source_instruction *instruction, uint64_t distance)
{
	if (instruction->is_relative || is_direct_branch(instruction))
		instruction->target += distance;
	for (size_t i = 0; instruction->is_relative && i < instruction->work.operand_count; i++)
		if (instruction->work.operands[i].base == NO_BASE)
			instruction->work.operands[i].displacement += distance;
}

bool repertoire_recall(const struct repertoire *repertoire, struct passage passage,
		       const struct code_reader *reader, struct source_fragment *source)
{
	const struct decoded_passage *decoded = passage.decoded;
	uint64_t pc = reader->mapping.address + passage.offset;
	size_t each = kept_size(repertoire);

	if (!decoded ||
	    code_reader_read(reader, pc, source->bytes, decoded->size) != decoded->size ||
	    memcmp(source->bytes, decoded->bytes, decoded->size) != 0)
		return false;
	source->pc = pc;
	source->size = decoded->size;
	source->count = decoded->count;
	source->way = decoded->way;
	source->goes_on = decoded->goes_on;
	source->needs_flags = decoded->needs_flags;
	source->refusal = LOSS_NONE;
	source->sequence = (struct sequence){ 0 };
	for (size_t i = 0; i < source->count; i++) {
		source->instructions[i] = (struct source_instruction){ 0 };
		memcpy(&source->instructions[i], decoded->bytes + decoded->size + i * each, each);
		move_instruction(&source->instructions[i], pc - decoded->pc);
	}
	return true;
}
