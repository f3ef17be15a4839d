/* SPDX-License-Identifier: MIT */
#include "symbols/isa/head_cache.h"

enum {
	MAX_HEAD_LENGTH = 6,
	MAX_NODES = 1 << 13,
	MAX_INSTRUCTIONS = INT16_MAX,
};

/* Gives an instruction's number plus 1, or 0. It reads at most MAX_HEAD_LENGTH bytes. */
static int find(const struct head_cache *cache, const uint8_t *bytes)
{
	int link = 0;

	if (!cache->heads.count)
		return 0;
	do
		link = cache->heads.items[link].links[*bytes++];
	while (link > 0);
	return -link;
}

/* If memory runs out, the instruction is simply not cached. */
static void keep(struct head_cache *cache, const uint8_t *bytes,
		 const struct instruction *instruction)
{
	size_t length = instruction->head_length, node = 0;

	if (!length || length > MAX_HEAD_LENGTH || cache->heads.count + length > MAX_NODES ||
	    cache->instructions.count == MAX_INSTRUCTIONS || !array_extend(&cache->heads, 1))
		return;
	for (; length > 1; length--, bytes++) {
		if (!cache->heads.items[node].links[*bytes]) {
			if (!array_extend(&cache->heads, cache->heads.count + 1))
				return;
			cache->heads.items[node].links[*bytes] = (int16_t)(cache->heads.count - 1);
		}
		node = (size_t)cache->heads.items[node].links[*bytes];
	}
	if (array_append(&cache->instructions, *instruction))
		cache->heads.items[node].links[*bytes] = (int16_t) - (int)cache->instructions.count;
}

bool head_cache_decode(struct head_cache *cache, struct instruction *instruction, size_t size)
{
	const uint8_t *bytes = instruction->bytes;
	uint64_t address = instruction->address;
	int known;

	if (size < MAX_INSTRUCTION_LENGTH)
		return instruction->set->decode(instruction, size);
	if (cache->set != instruction->set) {
		head_cache_free(cache);
		cache->set = instruction->set;
	}
	known = find(cache, bytes);
	if (known) {
		*instruction = cache->instructions.items[known - 1];
		instruction->bytes = bytes;
		instruction->address = address;
		if (instruction->is_direct)
			instruction->set->find_target(instruction);
		return true;
	}
	if (!instruction->set->decode(instruction, size))
		return false;
	keep(cache, bytes, instruction);
	return true;
}

void head_cache_free(struct head_cache *cache)
{
	array_free(&cache->heads);
	array_free(&cache->instructions);
}
