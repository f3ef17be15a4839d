/* SPDX-License-Identifier: MIT */
/*
 * The distinct stacks of the samples, with their tallies. A sample with no callers is a stack of
 * one.
 *
 * An exact trace has its work twice: at instructions, with no callers, and in calling contexts,
 * whose leaves are whole functions. Use sampled_leaf() for where the work was, and chained_leaf()
 * for on whose behalf. On other traces they are the same.
 */
#ifndef PROGRAM_STACKS_SAMPLED_STACKS_H
#define PROGRAM_STACKS_SAMPLED_STACKS_H

#include "base/string_table.h"
#include "program/stacks/call_tree.h"
#include "program/stacks/readings.h"
#include "query/naming/source_frames.h"
#include "query/query.h"

struct sample_tally {
	uint64_t samples, events;
};

/* What one kind of event has, in events. It is zeroed if no sample has callers. */
struct stack_totals {
	uint64_t at_ips, in_contexts;
	uint64_t merged; /* of those, in callees that were too light to keep */
	bool has_callers, has_contexts;
};

/* One level of inlining at one IP. */
struct stack_frame {
	uint32_t ip;
	struct source_frame source;
};

/* Is told of each addition to the tally of a stack. It gives false when memory runs out. */
struct stack_follower {
	bool (*take)(void *context, const struct pebt_sample *sample, uint32_t stack,
		     struct sample_tally tally);
	void *context;
};

/* Zeroed, it is empty. */
struct sampled_stacks {
	struct stack_follower follower; /* optional */
	bool needs_chains; /* optional: samples that have none may be left out, which is quicker */
	struct sampled_ips ips;
	struct call_tree tree;
	ARRAY(struct sample_tally)
	by_stack;        /* by node of the tree; it may stop short of the last */
	u64_array calls; /* by node of a context: how often it was called */
	ARRAY(struct stack_totals) kinds;
	uint64_t without_ip, without_period; /* numbers of samples */
	struct readings readings;
	const struct pebt_query *summing_query; /* until its plain IPs have been added */

	ARRAY(struct sample_tally) without_callers; /* by IP, until they are grouped */
	ARRAY(struct stack_frame) frames;
	u32_array first_frames; /* by IP: the number of its innermost frame plus 1, once it is known
				 */
};

/* Adds it to the query as an analysis. It must not move afterwards. */
int sampled_stacks_join(struct sampled_stacks *stacks, struct pebt_query *query,
			struct pebt_error *err);

/* These give false when memory runs out. */

/* Adds a sample that has an IP or is a context, and gives its stack. KEY_NONE without memory. */
uint32_t sampled_stacks_add(struct sampled_stacks *stacks, const struct pebt_sample *sample,
			    uint32_t event_kind, uint64_t events);

/* Call after the query has run, and before anything below. It may be called again. */
bool sampled_stacks_group(struct sampled_stacks *stacks, enum code_grouping grouping);

/* Sets `path` to the numbers of a stack's frames, innermost first. */
bool sampled_stacks_path(struct sampled_stacks *stacks, size_t stack, u32_array *path);

/* The kind of event whose stacks show the callers of this one's work, or KEY_NONE. */
uint32_t sampled_stacks_chained_kind(const struct sampled_stacks *stacks, uint32_t event_kind);

/* The IP of a stack; NULL if no sample ends in it, or the selection hides it. */
static inline const struct grouped_ip *any_leaf(const struct sampled_stacks *stacks, size_t stack)
{
	const struct grouped_ip *ip =
		&stacks->ips.ips.items[call_tree_node(&stacks->tree, stack).ip];

	return stacks->by_stack.items[stack].samples && !ip->is_hidden ? ip : NULL;
}

static inline const struct grouped_ip *sampled_leaf(const struct sampled_stacks *stacks,
						    size_t stack)
{
	const struct grouped_ip *ip = any_leaf(stacks, stack);

	return ip && !ip->is_context ? ip : NULL;
}

static inline const struct grouped_ip *chained_leaf(const struct sampled_stacks *stacks,
						    size_t stack)
{
	const struct grouped_ip *ip = any_leaf(stacks, stack);

	return ip && ip->is_context == stacks->kinds.items[ip->event_kind].has_contexts ? ip : NULL;
}

static inline uint32_t group_of_frame(const struct sampled_stacks *stacks, uint32_t frame)
{
	return stacks->ips.ips.items[stacks->frames.items[frame].ip].group;
}

static inline void sample_tally_add(struct sample_tally *sum, struct sample_tally more)
{
	sum->samples = saturating_add(sum->samples, more.samples);
	sum->events = saturating_add(sum->events, more.events);
}

void sampled_stacks_free(struct sampled_stacks *stacks);

#endif
