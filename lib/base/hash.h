/* SPDX-License-Identifier: MIT */
/* Fast hashing for tables and ids. It is not cryptographic. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

/* Folds one word into a hash. The high bits of the result are the well-mixed ones. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

	return ((hash << 32 | hash >> 32) ^ word) * golden_ratio;
}

/* For a table. The number of words should be a constant, so that the loop unrolls. */
static ALWAYS_INLINE uint64_t hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		hash = hash_word(hash, words[i]);
	return hash_word(hash, 0);
}

/* Address-space randomisation keeps a crafted file from choosing a table's collisions. */
static inline uint64_t hash_seed(const void *memory)
{
	return hash_word(0, (uintptr_t)memory);
}

/* The same on every machine. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

/* Another hash, which is several times as fast on whole files. */
uint64_t hash_bulk(const void *data, size_t size);

#endif
