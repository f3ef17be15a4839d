/* SPDX-License-Identifier: MIT */
/* Fast hashing for tables and ids. It is not cryptographic. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Folds one word into a hash. The high bits of the result are the well-mixed ones. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

	return ((hash << 32 | hash >> 32) ^ word) * golden_ratio;
}

/* The same on every machine. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

/* Another hash, which is several times as fast on whole files. */
uint64_t hash_bulk(const void *data, size_t size);

#endif
