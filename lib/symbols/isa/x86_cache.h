/* SPDX-License-Identifier: MIT */
/*
 * Speeds up the decoding of much code. It caches instructions by their head, the bytes before any
 * displacement or immediate, since there are few distinct heads.
 */
#ifndef SYMBOLS_ISA_X86_CACHE_H
#define SYMBOLS_ISA_X86_CACHE_H

#include "base/key_table.h"
#include "symbols/isa/x86.h"

enum {
	X86_HINT_BITS = 12
};

/* Set `machine`, and zero the rest. */
struct x86_cache {
	uint32_t machine;
	struct key_table heads;
	ARRAY(struct instruction) instructions;
	uint8_t likely_lengths[1 << X86_HINT_BITS]; /* of heads, by a hash of their first bytes */
};

/* As x86_decode(). */
bool x86_cache_decode(struct x86_cache *cache, struct pebt_bytes code, uint64_t address,
		      struct instruction *instruction);

void x86_cache_free(struct x86_cache *cache);

#endif
