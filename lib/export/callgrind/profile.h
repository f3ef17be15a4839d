/* SPDX-License-Identifier: MIT */
/* Callgrind's view of a run: costs at instructions, and the calls and jumps that leave them. */
#ifndef EXPORT_CALLGRIND_PROFILE_H
#define EXPORT_CALLGRIND_PROFILE_H

#include "query/query.h"

/* One of the costs that every instruction and every call has. Callgrind calls it an event. */
struct cost_type {
	enum {
		COST_EVENTS,   /* the sum of the samples' periods */
		COST_EXECUTED, /* how often a range ran through the instruction */
		COST_MISPREDICTED,
	} measure;
	uint32_t event_kind;
	bool has_chains; /* else its inclusive costs are estimates */
};

/* An instruction. */
struct cost_site {
	struct location location;
	uint32_t function;
	uint64_t reached; /* for the last of a block: how often the block ran */
};

struct cost_call {
	uint32_t site, callee;
	uint64_t samples; /* that had it in their chains */
	uint64_t entries; /* in branch stacks */
	bool is_indirect_jump;
};

struct cost_jump {
	uint32_t site, target; /* both are sites */
	uint64_t taken;
	bool is_conditional;
};

/* Set `query` and zero the rest. Add every type of cost before anything else. */
struct callgrind_profile {
	struct pebt_query *query;
	ARRAY(struct cost_type) types;

	location_list functions; /* as symbolizer_function_of() gives them */
	ARRAY(struct cost_site) sites;
	ARRAY(struct cost_call) calls;
	ARRAY(struct cost_jump) jumps;

	/* Each of these has a row of costs for each item; see costs_at(). */
	u64_array self;      /* by site */
	u64_array inclusive; /* by call */
	u64_array uncalled;  /* by function: the part of its inclusive cost that no call brought */

	struct key_table function_keys, site_keys, call_keys, jump_keys;
};

/* The offset, in no object, of the function that stands for callers that are not known. */
#define UNKNOWN_CALLER ((uint64_t)-4094)

/* These find an item or add it, and give its number. KEY_NONE, for no memory, is passed on. */
uint32_t callgrind_site(struct callgrind_profile *profile, struct location location);
uint32_t callgrind_call(struct callgrind_profile *profile, uint32_t site, uint32_t callee);
uint32_t callgrind_jump(struct callgrind_profile *profile, uint32_t site, uint32_t target);

static inline uint64_t *costs_at(const struct callgrind_profile *profile, const u64_array *rows,
				 size_t number)
{
	return &rows->items[number * profile->types.count];
}

static inline void cost_add(uint64_t *sum, uint64_t more)
{
	*sum = saturating_add(*sum, more);
}

static inline uint32_t caller_of(const struct callgrind_profile *profile,
				 const struct cost_call *call)
{
	return profile->sites.items[call->site].function;
}

/*
 * Readers take the calls to a function, if it has any, for all of its inclusive cost. So this adds
 * a call from UNKNOWN_CALLER where they fall short. False when memory runs out.
 */
bool callgrind_add_unknown_calls(struct callgrind_profile *profile);

void callgrind_profile_free(struct callgrind_profile *profile);

#endif
