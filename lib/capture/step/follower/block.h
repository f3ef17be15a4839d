/* SPDX-License-Identifier: MIT */
/*
 * Counts a run of a trail's entries at once. Every entry comes through here, so the loops have no
 * branch that depends on the program, and their cache misses overlap.
 */
#ifndef CAPTURE_STEP_FOLLOWER_BLOCK_H
#define CAPTURE_STEP_FOLLOWER_BLOCK_H

#include "capture/step/follower/callers.h"

enum {
	BLOCK_SIZE = 1 << 9,
	GROUP_SIZE = 64, /* entries that one word has a bit for */
};

/* Entries that have been counted, and whose transfers are still to be taken. */
struct block {
	uint32_t fragment; /* that the thread was in before them */
	const struct trail_entry *entries;
	size_t step_count, transfer_count;
	size_t size; /* it ends with the entry of a fragment */
	struct fixed_costs costs;
	struct timed_transfer transfers[BLOCK_SIZE + 1];

	/* The rest is only for a trail with accesses. */
	struct {
		uint64_t accesses; /* a bit for each entry */
		size_t steps_before;
	} groups[BLOCK_SIZE / GROUP_SIZE];
	struct {
		const struct edge *edge;
		size_t transfers_before;
	} steps[BLOCK_SIZE];
};

/* Counts up to BLOCK_SIZE entries of fragments, for as long as each is a known edge. */
void block_count(struct block *block, const struct edges *edges, const struct trail_entry *entries,
		 size_t count);

/* For a trail with no transfers. It needs no block, and gives how many entries it counted. */
size_t edges_count_run(const struct edges *edges, uint32_t fragment,
		       const struct trail_entry *entries, size_t count);

/* As block_count(), but it notes the accesses between them. */
void block_count_with_accesses(struct block *block, const struct edges *edges,
			       const struct trail_entry *entries, size_t count);

/* Takes back the counts of the entries from `size` on, which follows one of a fragment. */
void block_cut(struct block *block, struct edges *edges, size_t size);

/* The number of the step whose fragment made an access. */
static inline size_t block_step_of(const struct block *block, size_t entry)
{
	size_t group = entry / GROUP_SIZE;

	return block->groups[group].steps_before +
	       (size_t)__builtin_popcountll(~block->groups[group].accesses &
					    ((UINT64_C(1) << entry % GROUP_SIZE) - 1));
}

#endif
