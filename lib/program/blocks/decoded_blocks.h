/* SPDX-License-Identifier: MIT */
/* Decodes the functions that have branches, each once, and splits them into basic blocks. */
#ifndef PROGRAM_BLOCKS_DECODED_BLOCKS_H
#define PROGRAM_BLOCKS_DECODED_BLOCKS_H

#include "base/sort.h"
#include "query/naming/dso.h"
#include "symbols/isa/isa.h"

struct block {
	struct span span;
	uint64_t target; /* of its last instruction, if that is direct */
	/* 0 if its code is unavailable, so it was split at observed branches. */
	uint32_t instructions;
	uint8_t last_length;
	uint8_t type; /* enum branch_type, of its last instruction */
	bool may_branch : 1, may_fall_through : 1, is_direct : 1;
	bool starts_with_lock : 1;
	bool is_padding : 1; /* between two functions */
};

typedef ARRAY(struct block) block_list;

/* Where the recorded branches of an object are. */
struct branch_ends {
	sort_list sources; /* addresses, with their branch types */
	sort_list targets;
};

static inline uint64_t block_last_address(const struct block *block)
{
	return span_end(block->span) - block->last_length;
}

/*
 * Its instructions. Without its code, one is reckoned for every four bytes: that is exact for
 * AArch64, and about the mean where lengths vary.
 */
static inline uint64_t block_length(const struct block *block)
{
	return block->instructions ? block->instructions : (block->span.size + 3) / 4;
}

/*
 * A block ends at every branch, and before every branch target in the code or in `ends`, which must
 * be sorted. A function whose code is unavailable gets no blocks. False when memory runs out.
 */
bool decode_blocks(struct dso *dso, struct head_cache *decoder, const struct branch_ends *ends,
		   unsigned threads, block_list *blocks);

#endif
