/* SPDX-License-Identifier: MIT */
#include "model/stored_hash.h"

#include "base/compiler.h"
#include "base/numbers.h"

static uint64_t fold(uint64_t hash, uint64_t word)
{
	return ((hash << 32 | hash >> 32) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

uint64_t stored_hash(uint64_t hash, const void *data, size_t size)
{
	const uint8_t *bytes = data;
	size_t done = 0;

	for (; size - done >= 8; done += 8)
		hash = fold(hash, load_le(bytes + done, 8));
	if (done < size)
		hash = fold(hash, load_le(bytes + done, size - done));
	return fold(hash, size);
}

/* Four independent lanes let the CPU overlap the multiplications. */
uint64_t stored_file_hash(const void *data, size_t size)
{
	uint64_t lanes[4] = { 0 }, hash = size;
	const uint8_t *bytes = data;

	for (; size >= sizeof(lanes); size -= sizeof(lanes))
#pragma GCC unroll 4
		for (size_t i = 0; i < COUNT_OF(lanes); i++, bytes += sizeof(*lanes))
			lanes[i] = fold(lanes[i], load_le(bytes, sizeof(*lanes)));
	for (size_t i = 0; i < COUNT_OF(lanes); i++)
		hash = fold(hash, lanes[i]);
	return stored_hash(hash, bytes, size);
}
