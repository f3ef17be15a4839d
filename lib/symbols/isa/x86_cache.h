/* SPDX-License-Identifier: MIT */
/*
 * Speeds up the decoding of much code. It caches instructions by their head, the bytes before any
 * displacement or immediate, since there are few distinct heads.
 */
#ifndef SYMBOLS_ISA_X86_CACHE_H
#define SYMBOLS_ISA_X86_CACHE_H

#include "base/array.h"
#include "symbols/isa/x86.h"

/* By the next byte: a node's number; an instruction's, negated and less 1; or 0 for neither. */
struct x86_head_node {
	int16_t links[UINT8_MAX + 1];
};

/* Set `machine`, and zero the rest. */
struct x86_cache {
	uint32_t machine;
	ARRAY(struct x86_head_node) heads; /* a trie, since no head is a prefix of another */
	ARRAY(struct instruction) instructions;
};

/* As x86_decode(). */
bool x86_cache_decode(struct x86_cache *cache, struct pebt_bytes code, uint64_t address,
		      struct instruction *instruction);

void x86_cache_free(struct x86_cache *cache);

#endif
