/* SPDX-License-Identifier: MIT */
#include "symbols/isa/x86_cache.h"

#include "base/numbers.h"

enum {
	MAX_HEAD_LENGTH = 6,
	MAX_INSTRUCTIONS = 1 << 16,
};

/* The key is the bytes, with a 1 bit above them to mark their length. */
static uint64_t key_of(uint64_t bytes, unsigned length)
{
	uint64_t mark = UINT64_C(1) << 8 * length;

	return (bytes & (mark - 1)) | mark;
}

/* No head is a prefix of another, so the first match is the right one. */
static const struct instruction *find(const struct x86_cache *cache, uint64_t bytes)
{
	for (unsigned length = 1; length <= MAX_HEAD_LENGTH; length++) {
		uint64_t key[1] = { key_of(bytes, length) };
		uint32_t number = key_table_find(&cache->heads, &key);

		if (number != KEY_NONE)
			return &cache->instructions.items[number];
	}
	return NULL;
}

/* If memory runs out, the instruction is simply not cached. */
static void keep(struct x86_cache *cache, uint64_t bytes, const struct instruction *instruction)
{
	if (instruction->head_length && instruction->head_length <= MAX_HEAD_LENGTH &&
	    cache->heads.count < MAX_INSTRUCTIONS &&
	    array_extend(&cache->instructions, (size_t)cache->heads.count + 1)) {
		uint64_t key[1] = { key_of(bytes, instruction->head_length) };
		uint32_t number = key_table_add(&cache->heads, &key);

		if (number != KEY_NONE)
			cache->instructions.items[number] = *instruction;
	}
}

bool x86_cache_decode(struct x86_cache *cache, struct pebt_bytes code, uint64_t address,
		      struct instruction *instruction)
{
	const struct instruction *known;
	uint64_t bytes;

	if (code.size < X86_MAX_LENGTH)
		return x86_decode(cache->machine, code, address, instruction);
	bytes = load_le(code.data, sizeof(bytes));
	known = find(cache, bytes);
	if (known) {
		*instruction = *known;
		if (instruction->is_direct)
			x86_find_target(cache->machine, code, address, instruction);
		return true;
	}
	if (!x86_decode(cache->machine, code, address, instruction))
		return false;
	keep(cache, bytes, instruction);
	return true;
}

void x86_cache_free(struct x86_cache *cache)
{
	key_table_free(&cache->heads);
	array_free(&cache->instructions);
}
