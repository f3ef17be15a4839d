/* SPDX-License-Identifier: MIT */
/* Callgrind's view of a run: costs at instructions, and the calls and jumps that leave them. */
#ifndef EXPORT_CALLGRIND_PROFILE_H
#define EXPORT_CALLGRIND_PROFILE_H

#include "analysis/samples/hot.h"
#include "base/sink.h"
#include "program/program.h"

#define ESTIMATE_CAVEAT                                                                            \
	"without call chains they are estimates, which take each call of a function to cost the "  \
	"same"

/* One of the costs that every instruction and every call has. Callgrind calls it an event. */
struct cost_type {
	enum cost_measure {
		COST_EVENTS,   /* the sum of the samples' periods */
		COST_EXECUTED, /* how often a range ran through the instruction */
		COST_MISPREDICTED,
	} measure;
	uint32_t event_kind;
	uint32_t
		chained_kind; /* whose stacks measure its inclusive costs; KEY_NONE for estimates */
};

/* An instruction. Site 0 stands for callers that are not known. */
struct cost_site {
	struct symbolized where;
	uint32_t function;
	uint64_t reached; /* for the last of a block: how often the block ran */
};

struct cost_link {
	enum link_type {
		LINK_CALL,
		LINK_JUMP,
		LINK_CONDITIONAL_JUMP
	} type;
	uint32_t site;
	uint32_t to;      /* a call's function, or a jump's site */
	uint64_t samples; /* that had it in their chains */
	uint64_t entries; /* in branch stacks */
};

/* Set `query`, and zero the rest. */
struct callgrind_profile {
	struct pebt_query *query;

	struct functions *functions;
	/* A jump has one count, so the branches come from one event. KEY_NONE if there are none. */
	uint32_t branch_kind;
	bool has_estimates, counts_samples; /* the second, in place of how often a call was made */
	ARRAY(struct cost_type) types;
	ARRAY(struct cost_site) sites;
	ARRAY(struct cost_link) links;
	u64_array self, inclusive; /* by site, and by link; see costs_at() */
	struct key_table site_keys, link_keys;
};

static inline uint64_t *costs_at(const struct callgrind_profile *profile, const u64_array *rows,
				 size_t number)
{
	return &rows->items[number * profile->types.count];
}

static inline void cost_add(uint64_t *sum, uint64_t more)
{
	*sum = saturating_add(*sum, more);
}

/* Finds a link or adds it, and gives its number. KEY_NONE, for no memory, is passed on. */
uint32_t callgrind_link(struct callgrind_profile *profile, enum link_type type, uint32_t site,
			uint32_t to);

/* These give false when memory runs out. */

/* The samples must be ranked by instruction. With nothing to export, it leaves `types` empty. */
bool callgrind_profile_fill(struct callgrind_profile *profile, const struct hot_report *samples);

/* Then gives inclusive costs to the types that no chain measured. */
bool callgrind_profile_estimate(struct callgrind_profile *profile);
bool write_callgrind(const struct callgrind_profile *profile, struct sink *sink);

void callgrind_profile_free(struct callgrind_profile *profile);

#endif
