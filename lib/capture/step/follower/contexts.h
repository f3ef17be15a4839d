/* SPDX-License-Identifier: MIT */
/*
 * One thread's tree of calling contexts. A context is a function, with the sites of all the calls
 * that led to it.
 *
 * A large program has millions, so nearly every look-up would miss the cache. A context is
 * therefore known by a hash of its path, which needs no look-up, and charges to it are made in
 * batches whose misses overlap.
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

	CHARGE_BATCH = 256,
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

struct charge {
	struct context context;
	int64_t instructions, cycles;
	uint64_t calls;
};

/* Work that is too rare to have room in every charge. */
struct work_charge {
	uint64_t path, count;
	enum work work;
};

struct context_slot {
	uint64_t path; /* 0 if it is free */
	int64_t instructions, cycles;
	uint64_t calls : 42, node : 22;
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

	uint32_t charge_count, work_charge_count;
	struct charge charges[CHARGE_BATCH];
	struct work_charge work_charges[CHARGE_BATCH];
};

/* Two of ten million paths have one hash about once in 100,000 runs. */
static ALWAYS_INLINE uint64_t context_path(uint64_t parent, uint32_t site, uint32_t function)
{
	return hash_word(hash_word(parent, (uint64_t)site << 32 | function), 0) | 1;
}

/* False when memory runs out. */
bool contexts_clear(struct contexts *contexts);

void contexts_settle_charges(struct contexts *contexts);

/*
 * Begins a charge, to which the caller adds costs until it begins the next. The context must
 * have had one in this generation.
 */
static ALWAYS_INLINE struct charge *contexts_charge_again(struct contexts *contexts, uint64_t path)
{
	struct charge *charge;

	if (UNLIKELY(contexts->charge_count == CHARGE_BATCH))
		contexts_settle_charges(contexts);
	charge = &contexts->charges[contexts->charge_count++];
	charge->context.path = path;
	charge->instructions = charge->cycles = 0;
	charge->calls = 0;
	return charge;
}

/* The same for any context whose parent has had one. */
static ALWAYS_INLINE struct charge *contexts_begin_charge(struct contexts *contexts,
							  struct context context, bool is_call)
{
	struct charge *charge = contexts_charge_again(contexts, context.path);

	charge->context = context;
	charge->calls = is_call;
	return charge;
}

/* If there are too many, merges the lightest into their callers, and begins a new generation. */
void contexts_bound(struct contexts *contexts);

/* It begins a new generation. */
void contexts_report(struct contexts *contexts, struct code_records *records, struct outbox *outbox,
		     struct message message);

void contexts_free(struct contexts *contexts);

#endif
