/* SPDX-License-Identifier: MIT */
#include "symbols/isa/x86_cache.h"

enum {
	MAX_HEAD_LENGTH = 6,
	MAX_NODES = 1 << 13,
	MAX_INSTRUCTIONS = INT16_MAX,
};

/* Gives an instruction's number plus 1, or 0. It reads at most MAX_HEAD_LENGTH bytes. */
static int find(const struct x86_cache *cache, const uint8_t *bytes)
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
static void keep(struct x86_cache *cache, const uint8_t *bytes,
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

bool x86_cache_decode(struct x86_cache *cache, struct pebt_bytes code, uint64_t address,
		      struct instruction *instruction)
{
	int known;

	if (code.size < X86_MAX_LENGTH)
		return x86_decode(cache->machine, code, address, instruction);
	known = find(cache, code.data);
	if (known) {
		*instruction = cache->instructions.items[known - 1];
		if (instruction->is_direct)
			x86_find_target(cache->machine, code, address, instruction);
		return true;
	}
	if (!x86_decode(cache->machine, code, address, instruction))
		return false;
	keep(cache, code.data, instruction);
	return true;
}

void x86_cache_free(struct x86_cache *cache)
{
	array_free(&cache->heads);
	array_free(&cache->instructions);
}
