/* SPDX-License-Identifier: MIT */
/* Decodes a stopped thread's instructions, reading its memory a block at a time. */
#ifndef CAPTURE_STEP_CODE_CACHE_H
#define CAPTURE_STEP_CODE_CACHE_H

#include <sys/types.h>

#include "object/x86.h"

enum {
	CODE_BLOCK_SIZE = 512,
	CODE_BLOCKS = 16,
};

/* Set the first two, and zero the rest. */
struct code_cache {
	pid_t tid;
	uint32_t machine;
	uint64_t block_ends[CODE_BLOCKS]; /* 0 for an empty one */
	uint8_t blocks[CODE_BLOCKS][CODE_BLOCK_SIZE];
};

bool code_cache_decode(struct code_cache *cache, uint64_t address, struct instruction *instruction);

/* Do so whenever the thread has run, since it may have changed its code. */
void code_cache_forget(struct code_cache *cache);

#endif
