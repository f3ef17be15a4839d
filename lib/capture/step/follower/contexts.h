/* SPDX-License-Identifier: MIT */
/*
 * One thread's tree of calling contexts. A context is a function, with the sites of all the calls
 * that led to it.
 *
 * A large program has millions, so many a look-up misses the cache. A context is therefore known by
 * a hash of its path. No look-up then waits for another, and their misses overlap.
 */
#ifndef CAPTURE_STEP_FOLLOWER_CONTEXTS_H
#define CAPTURE_STEP_FOLLOWER_CONTEXTS_H

#include "capture/step/channel/outbox.h"
#include "capture/step/translator/code_records.h"

enum {
	NO_SITE = (1 << 30) - 1,

	/* In place of a function. */
	FOLD = FUNCTION_NUMBER_MASK,
	MERGED = FOLD - 1,
	NODE_BITS = 22,
};

/* Whether a context's function is further out on the stack too, and if so what its parent is. */
enum recurrence {
	RECURS_NOT,
	RECURS_UNDER_ITSELF,
	RECURS_UNDER_OTHER,
	RECURS_UNDER_FOLD,
};

struct context {
	uint64_t path, parent; /* the parent is 0 for an outermost function */
	uint32_t site, function, region;
	bool is_cut;      /* it is outermost only since its callers are not known */
	bool is_borrowed; /* its stack is in that region only since the thread is */
	uint8_t recurrence;
};

struct context_slot {
	uint64_t path; /* 0 if it is free */
	int64_t instructions, cycles;
	uint64_t calls_and_node;
};

struct context_node {
	uint64_t path;
	uint32_t parent, site, function, region;
	bool is_cut;
};

/* Call contexts_clear() on a zeroed one. */
struct contexts {
	ARRAY(struct context_node) nodes; /* from 1; each after its parent */
	struct context_slot *slots;
	ARRAY(struct costs) more_costs; /* by node, beyond those of its slot; it may stop short */
	uint32_t slot_mask;
	/* It differs between trees, and changes when contexts may have been forgotten. */
	uint64_t generation;

	bool failed; /* memory has run out */

	struct context_slot unkept; /* it takes the costs that belong to none */
};

/* Two of ten million paths have one hash about once in 100,000 runs. */
static ALWAYS_INLINE uint64_t context_path(uint64_t parent, uint32_t site, uint32_t function)
{
	return hash_word(hash_word(parent, (uint64_t)site << 32 | function), 0) | 1;
}

/* False when memory runs out. */
bool contexts_clear(struct contexts *contexts);

/* The context's slot, or the free one for it. */
static ALWAYS_INLINE struct context_slot *contexts_search(const struct contexts *contexts,
							  uint64_t path)
{
	struct context_slot *slot = &contexts->slots[path >> 32 & contexts->slot_mask];

	while (UNLIKELY(slot->path != path) && slot->path)
		slot = &contexts->slots[(size_t)(slot - contexts->slots + 1) & contexts->slot_mask];
	return slot;
}

/* Its parent must be there. It may move the other slots. */
struct context_slot *contexts_add(struct contexts *contexts, const struct context *context);

/* For one whose parent has been entered in this generation. The result is good until the next. */
static ALWAYS_INLINE struct context_slot *
contexts_enter(struct contexts *contexts, const struct context *context, bool is_call)
{
	struct context_slot *slot = contexts_search(contexts, context->path);

	if (UNLIKELY(slot->path != context->path))
		slot = contexts_add(contexts, context);
	slot->calls_and_node += (uint64_t)is_call << NODE_BITS;
	return slot;
}

/* For work that is too rare to have room in every slot. */
void contexts_add_work(struct contexts *contexts, uint64_t path, enum work work, uint64_t count);

/* If there are too many, merges the lightest into their callers, and begins a new generation. */
void contexts_bound(struct contexts *contexts);

/* It begins a new generation. */
void contexts_report(struct contexts *contexts, struct code_records *records, struct outbox *outbox,
		     struct message message);

void contexts_free(struct contexts *contexts);

#endif
