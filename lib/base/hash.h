/* SPDX-License-Identifier: MIT */
/* Hashing for tables in memory. It is not cryptographic, and no result may be stored in a trace. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

/*
 * Knuth's multiplicative hash, for the innermost loops: it folds in a word by one multiplication.
 * The high bits of the result are the well-mixed ones.
 */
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

/* A seed from an address, which ASLR randomises, so a crafted file cannot force collisions. */
static inline uint64_t hash_seed(const void *memory)
{
	return hash_word(0, (uintptr_t)memory);
}

/* XXH3. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

#endif
