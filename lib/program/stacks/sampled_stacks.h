/* SPDX-License-Identifier: MIT */
/* The distinct stacks of the samples, with their tallies. A sample with no callers is a stack of
 * one. */
#ifndef PROGRAM_STACKS_SAMPLED_STACKS_H
#define PROGRAM_STACKS_SAMPLED_STACKS_H

#include "program/stacks/call_tree.h"
#include "program/stacks/readings.h"
#include "query/naming/source_frames.h"
#include "query/query.h"

struct sample_tally {
	uint64_t samples, events;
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
	struct sampled_ips ips;
	struct call_tree tree;
	ARRAY(struct sample_tally)
	by_stack; /* by node of the tree; it may stop short of the last */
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

/* Call after the query has run, and before anything below. It may be called again. */
bool sampled_stacks_group(struct sampled_stacks *stacks, enum code_grouping grouping);

/* Sets `path` to the numbers of a stack's frames, innermost first. */
bool sampled_stacks_path(struct sampled_stacks *stacks, size_t stack, u32_array *path);

/* The IP of a stack; NULL if no sample ends in it, or the selection hides it. */
static inline const struct grouped_ip *sampled_leaf(const struct sampled_stacks *stacks,
						    size_t stack)
{
	const struct grouped_ip *ip =
		&stacks->ips.ips.items[call_tree_node(&stacks->tree, stack).ip];

	return stacks->by_stack.items[stack].samples && !ip->is_hidden ? ip : NULL;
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
