/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/block.h"

#include "base/numbers.h"
#include "capture/step/runtime/accesses.h"

static ALWAYS_INLINE void count_edges(struct block *block, const struct edges edges,
				      const struct trail_entry *entries, size_t count,
				      bool keeps_edges)
{
	size_t transfer_count = 0, done = 0;
	struct fixed_costs costs = { 0 };

	for (uint32_t fragment = block->fragment; done < count; done++) {
		uint64_t key = edge_key(fragment, entries[done].detail, entries[done].what);
		struct edge *edge = edges_home(&edges, key);

		fragment = (uint32_t)key;
		if (UNLIKELY(edge->key != key) && !(edge = edges_find_away(&edges, key)))
			break;
		edge->count++;
		costs.instructions += edge->instructions;
		costs.cycles += edge->cycles;
		block->transfers[transfer_count].edge = edge;
		block->transfers[transfer_count].costs = costs;
		block->transfers[transfer_count].entry = (uint32_t)done;
		if (keeps_edges) {
			block->edges[done] = edge;
			block->transfers_before[done] = (uint16_t)transfer_count;
		}
		transfer_count += edge->is_transfer;
	}
	block->entries = entries;
	block->size = done;
	block->transfer_count = transfer_count;
	block->costs = costs;
}

void block_count(struct block *block, const struct edges *edges, const struct trail_entry *entries,
		 size_t count, size_t most)
{
	count_edges(block, *edges, entries, min_u64(count, most), false);
}

void block_count_with_accesses(struct block *block, const struct edges *edges,
			       const struct trail_entry *entries, size_t count, size_t most)
{
	size_t fragments = 0, accesses = 0;

	for (const struct trail_entry *end = entries + min_u64(count, BLOCK_ACCESSES);
	     entries < end && fragments < most; entries++) {
		const struct trail_entry entry = *entries;

		block->fragments[fragments] = block->accesses[accesses] = entry;
		block->accesses_before[fragments] = (uint16_t)accesses;
		block->entries_before[accesses] = (uint16_t)fragments;
		fragments += !is_access(entry);
		accesses += is_access(entry);
	}
	count_edges(block, *edges, block->fragments, fragments, true);
}

void block_cut(struct block *block, struct edges *edges, size_t size)
{
	const struct trail_entry *entries = block->entries;

	for (size_t i = size; i < block->size; i++)
		edges_search(edges,
			     edge_key(entries[i - 1].what, entries[i].detail, entries[i].what))
			->count--;
	block->size = size;
}
