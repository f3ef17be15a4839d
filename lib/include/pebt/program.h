/* SPDX-License-Identifier: MIT */
/*
 * What a query has learnt about the code: the ranges and basic blocks that ran, and their
 * instructions. They are those that `pebt blocks` shows.
 *
 *	pebt_program_request(), pebt_query_run(),
 *	pebt_program_blocks() or pebt_program_ranges(), pebt_program_code()
 *
 * Each `take` gives 0 to go on, or a negated PEBT_E* code, which ends the listing and is returned.
 * What it is given lives until it returns. It may call any function of the query.
 */
#ifndef INCLUDE_PEBT_PROGRAM_H
#define INCLUDE_PEBT_PROGRAM_H

#include <pebt/query.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Bits of pebt_block.flags. */
enum {
	PEBT_BLOCK_SOFTWARE = 1 << 0, /* software, and not a PMU, recorded its branches */
};

/** Straight-line code that ran under one event: a basic block, or a whole range. */
struct pebt_block {
	size_t size;
	uint32_t event; /* see pebt_query_event() */
	uint32_t type;  /* of its last instruction, as PEBT_BRANCH_TYPE() gives it; or 0 */
	struct pebt_location start;
	uint64_t bytes;
	uint64_t flags;
	uint64_t instructions; /* 0 if its code is not at hand */
	uint64_t count;        /* how often it was seen to run */
	uint64_t weight;       /* the same, with each time weighted by its sample's period */
	uint64_t executions; /* how often it ran; an estimate if sampled; 0 if the event allows none
			      */
};

struct pebt_instruction {
	size_t size;
	struct pebt_location location;
	const uint8_t *bytes;
	uint32_t length;
	uint32_t type;               /* as PEBT_BRANCH_TYPE() gives it; 0 if it is no branch */
	struct pebt_location target; /* of a direct branch; else zeroed */
	const char *mnemonic, *category, *extension; /* the last two are static strings */
	const char *text;                            /* NULL without PEBT_CODE_TEXT */
};

/** Bits of the flags of pebt_program_code(). */
enum {
	PEBT_CODE_TEXT = 1 << 0, /* disassemble, which takes longer than all the rest */
};

/**
 * pebt_program_request() - Have the run count what blocks and ranges need.
 *
 * Return: 0, -PEBT_EINVAL if the query has begun, or -PEBT_ENOMEM.
 * Since: 0.3
 */
int pebt_program_request(struct pebt_query *query, struct pebt_error *err);

/**
 * pebt_program_blocks() - List the blocks that ran, by event and object, and then by address.
 *
 * Only those in the code that the selection names are given. The query's `note` is told of ranges
 * that cannot have run, and so are left out.
 *
 * Return: 0, -PEBT_EINVAL without a request and a run, -PEBT_ENOMEM, or what `take` failed with.
 * Since: 0.3
 */
int pebt_program_blocks(struct pebt_query *query,
			int (*take)(void *context, const struct pebt_block *block,
				    struct pebt_error *err),
			void *context, struct pebt_error *err);

/**
 * pebt_program_ranges() - The same for ranges, each from a branch's target to the next taken
 * branch.
 *
 * Since: 0.3
 */
int pebt_program_ranges(struct pebt_query *query,
			int (*take)(void *context, const struct pebt_block *range,
				    struct pebt_error *err),
			void *context, struct pebt_error *err);

/**
 * pebt_program_code() - List the instructions that start in the `bytes` bytes from `start` on.
 *
 * It needs a run, but no request. It stops early where the code is not at hand, or is no
 * instruction.
 *
 * Return: 0, -PEBT_EINVAL, -PEBT_ENOMEM, or what `take` failed with.
 * Since: 0.3
 */
int pebt_program_code(struct pebt_query *query, struct pebt_location start, uint64_t bytes,
		      uint32_t flags,
		      int (*take)(void *context, const struct pebt_instruction *instruction,
				  struct pebt_error *err),
		      void *context, struct pebt_error *err);

#ifdef __cplusplus
}
#endif

#endif
