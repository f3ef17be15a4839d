/* SPDX-License-Identifier: MIT */
#include "base/hash.h"

#include "base/compiler.h"
#include "base/numbers.h"

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
	const uint8_t *bytes = data;
	size_t done = 0;

	for (; size - done >= 8; done += 8)
		hash = hash_word(hash, load_le(bytes + done, 8));
	if (done < size)
		hash = hash_word(hash, load_le(bytes + done, size - done));
	return hash_word(hash, size);
}

/* The lanes' multiplications overlap. */
uint64_t hash_bulk(const void *data, size_t size)
{
	uint64_t lanes[4] = { 0 }, hash = size;
	const uint8_t *bytes = data;

	for (; size >= sizeof(lanes); size -= sizeof(lanes))
#pragma GCC unroll 4
		for (size_t i = 0; i < COUNT_OF(lanes); i++, bytes += sizeof(*lanes))
			lanes[i] = hash_word(lanes[i], load_le(bytes, sizeof(*lanes)));
	for (size_t i = 0; i < COUNT_OF(lanes); i++)
		hash = hash_word(hash, lanes[i]);
	return hash_bytes(hash, bytes, size);
}
