/* SPDX-License-Identifier: MIT */
#include "base/hash.h"

/* Inline xxHash, so that programs do not need its shared library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
	return XXH3_64bits_withSeed(data, size, seed);
}
