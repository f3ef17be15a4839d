/* SPDX-License-Identifier: MIT */
/*
 * Counts the edges of a trail. An edge is a fragment, the way by which it was left, and the next
 * fragment; that tells which instructions ran. Every entry of a trail is looked up here, so the
 * table holds all that the follower needs in one place. Zeroed, it is empty.
 */
#ifndef CAPTURE_STEP_FOLLOWER_EDGES_H
#define CAPTURE_STEP_FOLLOWER_EDGES_H

#include "capture/step/translator/code_records.h"

/* Besides the ways that the translator numbers. */
enum {
	WAY_OF_SYSCALL = 126,
	WAY_OF_LAST_BRANCH = 127, /* which has put ESP into the trail */
};

/* In place of an exit, for the edge from a stretch to its own detour. Nothing is counted by it. */
enum {
	NO_EXIT = UINT8_MAX
};

/* What an edge does to the stack of calls. */
enum transfer_kind {
	TRANSFER_NONE,
	TRANSFER_CALL,
	TRANSFER_RETURN,
	TRANSFER_JUMP, /* to another function */
	TRANSFER_INDIRECT_JUMP,
};

/* It is packed so that an edge takes half a cache line. */
struct __attribute__((packed, aligned(2))) transfer {
	uint32_t site, function; /* the address after the branch, and where it leads */
	uint8_t kind;
	bool is_to_entry; /* of that function */
};

/* How an edge ends, as a predictor sees it. */
enum {
	ENDS_SURELY, /* by a jump, a call or a return */
	ENDS_CONDITIONALLY,
	ENDS_WITHOUT_BRANCH,
	ENDS_INDIRECTLY, /* and the values above it: one for each target, as they first appear */
};

struct edge {
	uint64_t key; /* 0 in a free slot */
	uint64_t count;
	struct transfer transfer;
	uint8_t exit; /* which of its leg's points it leaves by */
	uint8_t ending, instructions;
	uint8_t shape; /* a hash of those of both fragments */
	uint16_t cycles;
};

struct edges {
	struct edge *slots;
	uint32_t count, slot_count;
	unsigned hash_shift;
};

/* `what` is the next entry's, so that only a fragment's entry can match. */
static ALWAYS_INLINE uint64_t edge_key(uint32_t from, uint32_t detail, uint32_t what)
{
	return (uint64_t)(from << 7 | (detail < WAY_OF_LAST_BRANCH ? detail : WAY_OF_LAST_BRANCH))
		       << 32 |
	       what;
}

/* The next fragment, or 0 for the kernel. */
static inline uint32_t edge_target(const struct edge *edge)
{
	return (uint32_t)edge->key;
}

static inline uint32_t edge_source(const struct edge *edge)
{
	return (uint32_t)(edge->key >> 39);
}

static inline bool edge_is_branch(const struct edge *edge)
{
	return edge->ending != ENDS_WITHOUT_BRANCH;
}

/* It needs the records' lock. */
static inline uint32_t edge_point(const struct edge *edge, const struct code_records *records)
{
	return records->fragments.items[edge_source(edge)].first_point + edge->exit;
}

/*
 * The two slots, in one cache line, of which the edge most likely has one. The table must have an
 * edge.
 */
static ALWAYS_INLINE struct edge *edges_home(const struct edges *edges, uint64_t key)
{
	return &edges->slots[2 * (hash_word(0, key) >> edges->hash_shift)];
}

/* The edge, or the free slot for it. */
static ALWAYS_INLINE struct edge *edges_search(const struct edges *edges, uint64_t key)
{
	size_t slot = (size_t)(edges_home(edges, key) - edges->slots);

	while (edges->slots[slot].key && edges->slots[slot].key != key)
		slot = (slot + 1) & (edges->slot_count - 1);
	return &edges->slots[slot];
}

/* Also gives NULL for an edge that should be at home, which edges_find() will see to. */
struct edge *edges_find_away(const struct edges *edges, uint64_t key);

static ALWAYS_INLINE struct edge *edges_find_from(const struct edges *edges, struct edge *home,
						  uint64_t key)
{
	struct edge *edge = &home[home->key != key];

	return UNLIKELY(edge->key != key) ? edges_find_away(edges, key) : edge;
}

/* NULL if it is not there. It may move edges. */
struct edge *edges_find(struct edges *edges, uint64_t key);

/* NULL when memory runs out. */
struct edge *edges_add(struct edges *edges, const struct edge *edge);

/* Fills in an edge from its key. False if no such edge can be, or when memory runs out. */
bool edge_resolve(struct edge *edge, struct code_records *records);

uint64_t edges_instructions(const struct edges *edges);
void edges_free(struct edges *edges);

#endif
