/* SPDX-License-Identifier: MIT */
/*
 * One thread's tree of calling contexts. A context is a function, with the sites of all the calls
 * that led to it.
 *
 * Recursion is folded. A function that is on the path already still gets a context, but a run of
 * such calls does not nest: each becomes a callee of the last new function, with a fold in between.
 * So a context's path has just the functions that the real stack has, and inclusive costs are true.
 */
#ifndef CAPTURE_STEP_FOLLOWER_CONTEXTS_H
#define CAPTURE_STEP_FOLLOWER_CONTEXTS_H

#include "capture/step/follower/regions.h"
#include "capture/step/translator/code_records.h"

#define NO_SITE UINT32_MAX

/* What a stack's outermost function is called from. */
struct base {
	uint32_t region;
	bool is_borrowed; /* the stack is in that region only since its thread is */
	bool is_cut;      /* it has callers that are not known */
};

struct context {
	uint32_t parent, site, function;
	unsigned region : 27;
	unsigned is_borrowed : 1, is_cut : 1, begins_region : 1;
	unsigned is_repeat : 1; /* its function is on its parent's path */
	int64_t instructions;
	uint64_t calls;
};

/* Where a call from a context leads. */
struct link {
	uint32_t parent, site, function;
	uint32_t context; /* 0 in a free slot */
};

/* Set the first four members, zero the rest, and call contexts_clear(). */
struct contexts {
	struct code_records *records;
	struct regions *regions;
	bool has_regions;   /* so nothing is kept outside of them */
	bool keeps_callers; /* or else only regions have contexts */

	ARRAY(struct context) all; /* from 1; each after its parent */
	struct link *links;
	uint32_t link_count, link_mask;
	uint64_t numbering; /* it differs between trees, and changes when the numbers do */
	bool failed;        /* memory has run out, and some calls were given to their callers */
};

static ALWAYS_INLINE struct link *contexts_home(const struct contexts *contexts, uint32_t parent,
						uint32_t site, uint32_t function)
{
	return &contexts->links[hash_word(function, (uint64_t)parent << 32 | site) >> 36 &
				contexts->link_mask];
}

/* False when memory runs out. */
bool contexts_clear(struct contexts *contexts);

uint32_t contexts_base(struct contexts *contexts, struct base base);
uint32_t contexts_enter(struct contexts *contexts, uint32_t parent, uint32_t site,
			uint32_t function);

/* If there are too many, merges the lightest into their callers, and numbers the rest anew. */
void contexts_bound(struct contexts *contexts);

/* Afterwards the contexts are numbered anew. */
void contexts_report(struct contexts *contexts, struct outbox *outbox, struct message message);

void contexts_free(struct contexts *contexts);

#endif
