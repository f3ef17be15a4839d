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

static uint32_t find_of_length(const struct x86_cache *cache, uint64_t bytes, unsigned length)
{
	const uint64_t key[] = { key_of(bytes, length) };

	return key_table_find(&cache->heads, &key);
}

/* No head is a prefix of another, so the first match is the right one. */
static const struct instruction *find(struct x86_cache *cache, uint64_t bytes)
{
	uint8_t *likely =
		&cache->likely_lengths[hash_word(0, bytes & 0xffffff) >> (64 - X86_HINT_BITS)];
	uint32_t number = find_of_length(cache, bytes, *likely);

	for (uint8_t length = 1; number == KEY_NONE && length <= MAX_HEAD_LENGTH; length++)
		if ((number = find_of_length(cache, bytes, length)) != KEY_NONE)
			*likely = length;
	return number == KEY_NONE ? NULL : &cache->instructions.items[number];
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
