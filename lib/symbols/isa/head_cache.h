/* SPDX-License-Identifier: MIT */
/*
 * Speeds up the decoding of much code. It caches instructions by their head, the bytes before any
 * displacement or immediate, since there are few distinct heads.
 */
#ifndef SYMBOLS_ISA_HEAD_CACHE_H
#define SYMBOLS_ISA_HEAD_CACHE_H

#include "base/array.h"
#include "symbols/isa/instruction_set.h"

/* By the next byte: a node's number; an instruction's, negated and less 1; or 0 for neither. */
struct head_node {
	int16_t links[UINT8_MAX + 1];
};

/* Zero it. */
struct head_cache {
	const struct instruction_set *set; /* it is emptied when that changes */
	ARRAY(struct head_node) heads;     /* a trie, since no head is a prefix of another */
	ARRAY(struct instruction) instructions;
};

/* As the decode() of the instruction's set. */
bool head_cache_decode(struct head_cache *cache, struct instruction *instruction, size_t size);

void head_cache_free(struct head_cache *cache);

#endif
