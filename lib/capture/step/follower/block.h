/* SPDX-License-Identifier: MIT */
/*
 * Counts a run of a trail's entries at once. Every entry comes through here, so the loops have no
 * branch that depends on the program, and their cache misses overlap.
 */
#ifndef CAPTURE_STEP_FOLLOWER_BLOCK_H
#define CAPTURE_STEP_FOLLOWER_BLOCK_H

#include "capture/step/follower/callers.h"

enum {
	BLOCK_SIZE = 1 << 8,
	BLOCK_ACCESSES = 1 << 9,
};

/* Entries that have been counted, and whose transfers are still to be taken. */
struct block {
	uint32_t fragment; /* that the thread was in before them */
	const struct trail_entry *entries;
	size_t size, transfer_count;
	struct fixed_costs costs;
	struct timed_transfer transfers[BLOCK_SIZE + 1];

	/* The rest is only for a trail with accesses. First, by entry: */
	struct trail_entry fragments[BLOCK_SIZE + 1];
	const struct edge *edges[BLOCK_SIZE];
	uint16_t transfers_before[BLOCK_SIZE], accesses_before[BLOCK_SIZE + 1];
	/* By access: */
	struct trail_entry accesses[BLOCK_ACCESSES + 1];
	uint16_t entries_before[BLOCK_ACCESSES + 1];
};

/* Counts up to `most` entries of fragments, for as long as each is a known edge. */
void block_count(struct block *block, const struct edges *edges, const struct trail_entry *entries,
		 size_t count, size_t most);

/* The same, but it sets aside the accesses between them. */
void block_count_with_accesses(struct block *block, const struct edges *edges,
			       const struct trail_entry *entries, size_t count, size_t most);

/* Takes back the counts of the entries from `size` on, which is at least 1. */
void block_cut(struct block *block, struct edges *edges, size_t size);

static inline size_t block_access_count(const struct block *block)
{
	return block->size ? block->accesses_before[block->size - 1] : 0;
}

#endif
