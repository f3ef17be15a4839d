/* SPDX-License-Identifier: MIT */
#include "capture/step/code_cache.h"

#include "base/numbers.h"
#include "capture/step/tracee.h"

/* Copies up to the end of the address's block. Gives how much, or 0 if it cannot be read. */
static size_t copy_from_block(struct code_cache *cache, uint64_t address, uint8_t *bytes,
			      size_t size)
{
	size_t index = address / CODE_BLOCK_SIZE % CODE_BLOCKS, inside = address % CODE_BLOCK_SIZE;
	uint64_t start = address - inside;

	if (cache->block_ends[index] != start + CODE_BLOCK_SIZE) {
		cache->block_ends[index] = 0;
		if (!tracee_read(cache->tid, start, cache->blocks[index], CODE_BLOCK_SIZE))
			return 0;
		cache->block_ends[index] = start + CODE_BLOCK_SIZE;
	}
	size = min_u64(size, CODE_BLOCK_SIZE - inside);
	memcpy(bytes, cache->blocks[index] + inside, size);
	return size;
}

bool code_cache_decode(struct code_cache *cache, uint64_t address, struct instruction *instruction)
{
	uint8_t bytes[X86_MAX_LENGTH];
	size_t size = copy_from_block(cache, address, bytes, sizeof(bytes));

	if (size && size < sizeof(bytes))
		size += copy_from_block(cache, address + size, bytes + size, sizeof(bytes) - size);
	return x86_decode(cache->machine, (struct pebt_bytes){ bytes, size }, address, instruction);
}

void code_cache_forget(struct code_cache *cache)
{
	memset(cache->block_ends, 0, sizeof(cache->block_ends));
}
