/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/block.h"

#include <emmintrin.h>

#include "base/numbers.h"
#include "capture/step/runtime/accesses.h"

/* In entries. The ring lies in the cache of another core. */
enum {
	PREFETCH_DISTANCE = 256
};

/* What the loops below keep in registers. */
struct counting {
	const struct edges *edges;
	uint32_t fragment;
	size_t size, transfer_count;
	struct fixed_costs costs;
};

/* Where the edges of a group of entries should be. Their cache misses overlap. */
struct lookups {
	uint64_t keys[GROUP_SIZE];
	struct edge *homes[GROUP_SIZE];
};

static ALWAYS_INLINE void look_ahead(struct lookups *lookups, const struct edges *edges,
				     uint32_t fragment, const struct trail_entry *entries,
				     size_t count)
{
	for (size_t i = 0; i < count; fragment = entries[i++].what) {
		lookups->keys[i] = edge_key(fragment, entries[i].detail, entries[i].what);
		lookups->homes[i] = edges_home(edges, lookups->keys[i]);
		__builtin_prefetch(lookups->homes[i]);
	}
	for (size_t i = 0; i < GROUP_SIZE; i += CACHE_LINE / sizeof(*entries))
		__builtin_prefetch(&entries[i + PREFETCH_DISTANCE]);
}

/* NULL if the edge is not known. */
static ALWAYS_INLINE const struct edge *count_edge(struct block *block, struct counting *at,
						   struct edge *home, uint64_t key, size_t entry)
{
	struct edge *edge = edges_find_from(at->edges, home, key);
	struct timed_transfer *transfer = &block->transfers[at->transfer_count];

	if (UNLIKELY(!edge))
		return NULL;
	edge->count++;
	at->fragment = (uint32_t)key;
	at->size = entry + 1;
	at->costs.instructions += edge->instructions;
	at->costs.cycles += edge->cycles;
	at->transfer_count += edge->transfer.kind != TRANSFER_NONE;
	transfer->edge = edge;
	transfer->costs = at->costs;
	transfer->entry = (uint32_t)entry;
	return edge;
}

static ALWAYS_INLINE void finish(struct block *block, const struct counting *at,
				 const struct trail_entry *entries, size_t steps)
{
	block->entries = entries;
	block->size = at->size;
	block->step_count = steps;
	block->transfer_count = at->transfer_count;
	block->costs = at->costs;
}

void block_count(struct block *block, const struct edges *edges, const struct trail_entry *entries,
		 size_t count)
{
	struct counting at = { .edges = edges, .fragment = block->fragment };

	for (size_t first = 0; first == at.size && first < count; first += GROUP_SIZE) {
		size_t part = min_u64(count - first, GROUP_SIZE);
		struct lookups lookups;

		look_ahead(&lookups, edges, at.fragment, entries + first, part);
		for (size_t i = 0; i < part && count_edge(block, &at, lookups.homes[i],
							  lookups.keys[i], first + i);
		     i++)
			continue;
	}
	finish(block, &at, entries, at.size);
}

size_t edges_count_run(const struct edges *edges, uint32_t fragment,
		       const struct trail_entry *entries, size_t count)
{
	for (size_t first = 0; first < count; first += GROUP_SIZE) {
		size_t part = min_u64(count - first, GROUP_SIZE);
		struct lookups lookups;

		look_ahead(&lookups, edges, first ? entries[first - 1].what : fragment,
			   entries + first, part);
		for (size_t i = 0; i < part; i++) {
			struct edge *edge =
				edges_find_from(edges, lookups.homes[i], lookups.keys[i]);

			if (UNLIKELY(!edge))
				return first + i;
			edge->count++;
		}
	}
	return count;
}

static ALWAYS_INLINE uint64_t find_accesses(const struct trail_entry *entries, size_t count)
{
	uint64_t bits = 0;

	if (UNLIKELY(count < GROUP_SIZE)) {
		for (size_t i = 0; i < GROUP_SIZE; i++)
			bits |= (uint64_t)(i >= count || is_access(entries[i])) << i;
		return bits;
	}
#pragma GCC unroll 16
	for (size_t i = 0; i < GROUP_SIZE; i += 4) {
		__m128i whats = (__m128i)_mm_shuffle_ps(_mm_loadu_ps((const void *)&entries[i]),
							_mm_loadu_ps((const void *)&entries[i + 2]),
							_MM_SHUFFLE(2, 0, 2, 0));
		__m128i matches = _mm_cmpeq_epi32(_mm_srli_epi32(whats, TRAIL_KIND_SHIFT),
						  _mm_set1_epi32(TRAIL_ACCESS));

		bits |= (uint64_t)_mm_movemask_ps((__m128)matches) << i;
	}
	return bits;
}

void block_count_with_accesses(struct block *block, const struct edges *edges,
			       const struct trail_entry *entries, size_t count)
{
	struct counting at = { .edges = edges, .fragment = block->fragment };
	size_t steps = 0;
	uint64_t others = 0;

	for (size_t first = 0; first < count && !others; first += GROUP_SIZE) {
		others = ~find_accesses(entries + first, count - first);
		block->groups[first / GROUP_SIZE].accesses = ~others;
		block->groups[first / GROUP_SIZE].steps_before = steps;
		for (; others; others &= others - 1, steps++) {
			size_t entry = first + (size_t)__builtin_ctzll(others);
			uint64_t key =
				edge_key(at.fragment, entries[entry].detail, entries[entry].what);

			block->steps[steps].transfers_before = at.transfer_count;
			block->steps[steps].edge =
				count_edge(block, &at, edges_home(edges, key), key, entry);
			if (UNLIKELY(!block->steps[steps].edge))
				break;
		}
	}
	finish(block, &at, entries, steps);
}

void block_cut(struct block *block, struct edges *edges, size_t size)
{
	uint32_t fragment = block->entries[size - 1].what;

	for (const struct trail_entry *entry = block->entries + size;
	     entry < block->entries + block->size; entry++) {
		if (is_access(*entry))
			continue;
		edges_search(edges, edge_key(fragment, entry->detail, entry->what))->count--;
		fragment = entry->what;
		block->step_count--;
	}
	block->size = size;
}
