/* SPDX-License-Identifier: MIT */
#include "analysis/branch_trace.h"

void branch_trace_break(struct branch_counts *counts)
{
	key_table_clear(&counts->thread_ends.threads);
	counts->thread_ends.branches.count = 0;
}

static uint32_t *end_of_thread(struct thread_ends *ends, const struct batch *batch,
			       uint64_t context)
{
	const uint64_t key[] = { pack_pair(
					 batch->recording,
					 (uint32_t)batch_get(batch, COLUMN_CONTEXT_EVENT, context)),
				 batch_get(batch, COLUMN_CONTEXT_TID, context) };
	uint32_t number = key_table_add(&ends->threads, &key);

	return number != KEY_NONE && array_extend(&ends->branches, number + 1)
		       ? &ends->branches.items[number]
		       : NULL;
}

static bool add_range(struct branch_counts *counts, uint32_t before, uint32_t node, uint64_t flags)
{
	uint32_t number = counts->branch_numbers.items[node];
	struct location start = branch_table_branch(&counts->branches, before).to;
	struct branch branch = branch_table_branch(&counts->branches, number);
	bool resumes = counts->branches.tallies.items[before].resumes;
	struct range_tally range = { start.offset, node, .resumes = resumes,
				     .tally = tally_of(1, 1, flags, 0) };
	enum range_fault fault = range_fault_of(start, branch.from);

	/* A target of 0 says that the thread ended, or called exec. */
	if (!start.object && !start.offset)
		return true;
	range_totals_add(&counts->kinds.items[branch.event_kind].ranges, fault, &range.tally);
	if (fault)
		return true;
	counts->branches.tallies.items[before].begun += !resumes;
	counts->branches.tallies.items[number].ended += !resumes;
	return !counts->options.with_ranges ||
	       range_table_add(&counts->ranges, &range, 1, NULL, counts->branch_numbers.items);
}

/* Goes through the side-band that comes before a sample. */
static void mind_gaps(struct branch_counts *counts, const struct batch *batch, size_t sample,
		      size_t *row)
{
	for (; *row < batch_rows(batch, TABLE_SIDEBAND) &&
	       batch_get(batch, COLUMN_SIDE_POSITION, *row) <= sample;
	     ++*row) {
		uint64_t type = batch_get(batch, COLUMN_SIDE_TYPE, *row);

		if (type == PEBT_LOST || type == PEBT_LOST_SAMPLES || type == PEBT_THROTTLE)
			branch_trace_break(counts);
	}
}

bool branch_trace_join(struct branch_counts *counts, const struct batch *batch,
		       const struct arc_usage *stacks, uint32_t event)
{
	size_t samples = batch_rows(batch, TABLE_SAMPLES), sideband = 0, end = 0;

	for (size_t row = 0; row < samples; row++) {
		uint64_t context = batch_get(batch, COLUMN_CONTEXT, row);
		const struct arc *oldest, *newest;
		size_t first = end;
		uint32_t *last;

		end += batch_get(batch, COLUMN_DEPTH, row);
		mind_gaps(counts, batch, row, &sideband);
		if (first == end || batch_get(batch, COLUMN_CONTEXT_EVENT, context) != event)
			continue;
		oldest = &stacks->decoder.graph.arcs.items[stacks->walk.entry_arcs.items[first]];
		newest = &stacks->decoder.graph.arcs.items[stacks->walk.entry_arcs.items[end - 1]];
		last = end_of_thread(&counts->thread_ends, batch, context);
		if (!last || (*last && counts->branch_numbers.items[oldest->node] != KEY_NONE &&
			      !add_range(counts, *last - 1, oldest->node,
					 batch_get(batch, COLUMN_STYLE_FLAGS, oldest->style))))
			return false;
		*last = counts->branch_numbers.items[newest->node] + 1;
	}
	mind_gaps(counts, batch, samples, &sideband);
	return true;
}
