/* SPDX-License-Identifier: MIT */
#include "analysis/branches/penalties.h"

#include <math.h>

#include "base/error.h"
#include "base/workers.h"

/* A branch's own measure and its event's mean count alike when it has this many of each outcome. */
#define EVEN_EVIDENCE 20.0

enum {
	MOST_TIMINGS = 1 << 21
};

/* By whether it was mispredicted. */
struct timings {
	uint64_t count[2], cycles[2];
};

struct pooled {
	double cycles, evidence;
};

/* The pipeline refills after the branch has retired, so the loss shows mostly in the next entry. */
static bool take_stack(void *context, const struct numbered_stack *stack)
{
	struct penalties *penalties = context;

	for (const struct numbered_entry *entry = stack->entries;
	     entry + 1 < stack->entries + stack->depth; entry++) {
		struct timings *timings;

		if (entry->branch == NO_BRANCH || !penalties->wanted.items[entry->branch] ||
		    entry[1].branch == NO_BRANCH || !entry->cycles || !entry[1].cycles)
			continue;
		timings = &penalties->timings
				   .items[stack->lane * penalties->wanted.count + entry->branch];
		timings->count[entry->is_mispredicted] += stack->repeat;
		timings->cycles[entry->is_mispredicted] +=
			stack->repeat * (uint64_t)(entry->cycles + entry[1].cycles);
	}
	return true;
}

static void add_up_lanes(struct penalties *penalties)
{
	struct timings *all = penalties->timings.items;

	for (size_t i = penalties->wanted.count; i < penalties->timings.count; i++) {
		for (size_t outcome = 0; outcome < COUNT_OF(all->count); outcome++) {
			all[i % penalties->wanted.count].count[outcome] += all[i].count[outcome];
			all[i % penalties->wanted.count].cycles[outcome] += all[i].cycles[outcome];
		}
	}
	penalties->timings.count = penalties->wanted.count;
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

static bool estimate(const struct branch_counts *counts, struct penalties *penalties)
{
	ARRAY(struct pooled) pools = { 0 };

	if (!array_resize(&penalties->cycles, penalties->timings.count) ||
	    !array_reset(&pools, counts->kinds.count))
		return false;
	for (size_t i = 0; i < penalties->cycles.count; i++) {
		struct pooled
			own = evidence_of(&penalties->timings.items[i]),
			*pool = &pools.items[branch_table_branch(&counts->branches, i).event_kind];

		pool->cycles += own.cycles;
		pool->evidence += own.evidence;
	}
	for (size_t i = 0; i < penalties->cycles.count; i++) {
		struct pooled
			own = evidence_of(&penalties->timings.items[i]),
			pool = pools.items[branch_table_branch(&counts->branches, i).event_kind];

		penalties->cycles.items[i] =
			pool.evidence > 0 && branch_table_tally(&counts->branches, i).mispredicts
				? fmax((own.cycles + EVEN_EVIDENCE * pool.cycles / pool.evidence) /
					       (own.evidence + EVEN_EVIDENCE),
				       0)
				: NAN;
	}
	array_free(&pools);
	return true;
}

static int begin(void *context, struct pebt_error *err)
{
	struct penalties *penalties = context;
	const struct branch_table *branches = &query_counts(penalties->query)->branches;
	bool has_any = false;

	/* Each lane has timings of all branches, so a program with very many gets fewer. */
	penalties->reader.lanes =
		threads_for(query_threads(penalties->query),
			    min_u64(MOST_TIMINGS / (branch_table_count(branches) + 1), MOST_LANES));

	if (!array_resize(&penalties->wanted, branch_table_count(branches)) ||
	    !array_reset(&penalties->timings,
			 penalties->reader.lanes * branch_table_count(branches)))
		return error_no_memory(err);
	for (size_t i = 0; i < branch_table_count(branches); i++) {
		const struct tally tally = branch_table_tally(branches, i);

		penalties->wanted.items[i] = tally.mispredicts && tally.timed;
		has_any |= penalties->wanted.items[i];
	}
	penalties->reader.wanted = penalties->wanted.items;
	return has_any;
}

int penalties_join(struct penalties *penalties, struct pebt_query *query, struct pebt_error *err)
{
	penalties->query = query;
	penalties->reader = (struct stack_reader){
		.needs_cycles = true, .begin = begin, .take = take_stack, .context = penalties
	};
	return query_add_stack_reader(query, &penalties->reader, err);
}

int penalties_finish(struct penalties *penalties, struct pebt_error *err)
{
	int ret = query_reread(penalties->query, err);

	if (ret == 0) {
		add_up_lanes(penalties);
		ret = estimate(query_counts(penalties->query), penalties) ? 0
									  : error_no_memory(err);
	}
	array_free(&penalties->wanted);
	array_free(&penalties->timings);
	return ret;
}

void penalties_free(struct penalties *penalties)
{
	array_free(&penalties->cycles);
	array_free(&penalties->wanted);
	array_free(&penalties->timings);
}
