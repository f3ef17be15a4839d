/* SPDX-License-Identifier: MIT */
/* Decodes the functions that have branches, each once, and splits them into basic blocks. */
#ifndef PROGRAM_BLOCKS_DECODED_BLOCKS_H
#define PROGRAM_BLOCKS_DECODED_BLOCKS_H

#include "program/blocks/block.h"
#include "query/naming/dso.h"
#include "symbols/isa/head_cache.h"

/*
 * A block ends at every branch, and before every branch target in the code or in `ends`, which must
 * be sorted. A function whose code is unavailable gets no blocks. False when memory runs out.
 */
bool decode_blocks(struct dso *dso, struct head_cache *decoder, const struct branch_ends *ends,
		   block_list *blocks);

#endif
