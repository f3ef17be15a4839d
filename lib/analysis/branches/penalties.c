/* SPDX-License-Identifier: MIT */
#include "analysis/branches/penalties.h"

#include <math.h>

#include "base/error.h"
#include "query/numbered_stacks.h"

/* A branch's own measure and its event's mean count alike when it has this many of each outcome. */
#define EVEN_EVIDENCE 20.0

/* By whether it was mispredicted. */
struct timings {
	uint64_t count[2], cycles[2];
};

struct measuring {
	ARRAY(bool) wanted;
	ARRAY(struct timings) timings; /* by branch */
};

struct pooled {
	double cycles, evidence;
};

/* The pipeline refills after the branch has retired, so the loss shows mostly in the next entry. */
static bool take_stack(void *context, const struct numbered_stack *stack)
{
	struct measuring *measuring = context;

	for (const struct numbered_entry *entry = stack->entries;
	     entry + 1 < stack->entries + stack->depth; entry++) {
		struct timings *timings;

		if (entry->branch == NO_BRANCH || !measuring->wanted.items[entry->branch] ||
		    entry[1].branch == NO_BRANCH || !entry->cycles || !entry[1].cycles)
			continue;
		timings = &measuring->timings.items[entry->branch];
		timings->count[entry->is_mispredicted] += stack->repeat;
		timings->cycles[entry->is_mispredicted] +=
			stack->repeat * (uint64_t)(entry->cycles + entry[1].cycles);
	}
	return true;
}

static struct pooled evidence_of(const struct timings *timings)
{
	double evidence = (double)min_u64(timings->count[0], timings->count[1]);

	if (evidence == 0)
		return (struct pooled){ 0 };
	return (struct pooled){
		.evidence = evidence,
		.cycles = evidence * ((double)timings->cycles[1] / (double)timings->count[1] -
				      (double)timings->cycles[0] / (double)timings->count[0])
	};
}

static bool estimate(const struct branch_counts *counts, const struct measuring *measuring,
		     penalty_list *penalties)
{
	ARRAY(struct pooled) pools = { 0 };

	if (!array_reset(&pools, counts->kinds.count))
		return false;
	for (size_t i = 0; i < penalties->count; i++) {
		struct pooled
			own = evidence_of(&measuring->timings.items[i]),
			*pool = &pools.items[branch_table_branch(&counts->branches, i).event_kind];

		pool->cycles += own.cycles;
		pool->evidence += own.evidence;
	}
	for (size_t i = 0; i < penalties->count; i++) {
		struct pooled
			own = evidence_of(&measuring->timings.items[i]),
			pool = pools.items[branch_table_branch(&counts->branches, i).event_kind];

		penalties->items[i] =
			pool.evidence > 0 && branch_table_tally(&counts->branches, i).mispredicts
				? fmax((own.cycles + EVEN_EVIDENCE * pool.cycles / pool.evidence) /
					       (own.evidence + EVEN_EVIDENCE),
				       0)
				: NAN;
	}
	array_free(&pools);
	return true;
}

int penalties_measure(struct pebt_query *query, penalty_list *penalties, struct pebt_error *err)
{
	const struct branch_table *branches = &query_counts(query)->branches;
	struct measuring measuring = { 0 };
	bool has_any = false;
	int ret = array_resize(&measuring.wanted, branch_table_count(branches)) &&
				  array_reset(&measuring.timings, branch_table_count(branches)) &&
				  array_resize(penalties, branch_table_count(branches))
			  ? 0
			  : error_no_memory(err);

	for (size_t i = 0; ret == 0 && i < branch_table_count(branches); i++)
		has_any |= measuring.wanted.items[i] =
			branch_table_tally(branches, i).mispredicts &&
			branch_table_tally(branches, i).timed;
	if (has_any)
		ret = query_read_stacks(query,
					&(struct stack_reader){ .needs_cycles = true,
								.wanted = measuring.wanted.items,
								.take = take_stack,
								.context = &measuring },
					err);
	if (ret == 0 && !estimate(query_counts(query), &measuring, penalties))
		ret = error_no_memory(err);
	array_free(&measuring.wanted);
	array_free(&measuring.timings);
	return ret;
}
