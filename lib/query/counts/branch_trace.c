/* SPDX-License-Identifier: MIT */
/*
 * Counts the ranges of a branch-by-branch trace, such as BTS gives. There a range runs from one
 * sample of a thread to that thread's next sample.
 */
#include "query/counts/branch_counts.h"

static bool add_range(struct branch_counts *counts, uint32_t before, uint32_t in_batch,
		      uint64_t flags)
{
	uint32_t number = counts->branch_numbers.items[in_batch];
	struct location start = branch_table_branch(&counts->branches, before).to;
	struct branch branch = branch_table_branch(&counts->branches, number);
	bool resumes = branch_table_sums(&counts->branches, before).resumes;
	struct range range = { .start = start.offset,
			       .branch = number,
			       .origin =
				       counts->options.with_origins ? (before + 1) & INT32_MAX : 0,
			       .resumes = resumes,
			       .tally = tally_of(1, 1, flags, 0) };
	enum range_fault fault = range_fault_of(start, branch.from);

	/* A target of 0 says that the thread ended, or called exec. */
	if (!start.object && !start.offset)
		return true;
	range_totals_add(&counts->kinds.items[branch.event_kind].ranges, fault, &range.tally);
	if (fault)
		return true;
	return branch_table_add_to(&counts->branches, number,
				   &(struct branch_tally){ .ended = !resumes }) &&
	       (!counts->options.with_ranges ||
		range_table_add(&counts->ranges, &range) != KEY_NONE);
}

/*
 * Counts the range from the thread's last branch, `*last`, to the sample's oldest entry, and
 * updates `*last`. The sample's entries are from `first` up to `end`.
 */
static bool join(struct branch_counts *counts, const struct batch *batch, size_t first, size_t end,
		 uint32_t *last)
{
	struct distinct_entry oldest = batch_entry(batch, first);
	uint32_t before = *last;

	*last = counts->branch_numbers.items[batch_entry(batch, end - 1).branch] + 1;
	return !before || counts->branch_numbers.items[oldest.branch] == KEY_NONE ||
	       add_range(counts, before - 1, oldest.branch, oldest.flags);
}

bool branch_trace_join(struct branch_counts *counts, const struct batch *batch, uint32_t event)
{
	size_t samples = batch->summary.samples, sideband = 0, end = 0;

	for (size_t row = 0; row < samples; row++) {
		struct sample_context context = batch_context_of(batch, row);
		size_t first = end;
		uint32_t thread, *last;

		end += batch_depth(batch, row);
		if (!thread_ends_mind_gaps(&counts->thread_ends, batch, row, &sideband))
			return false;
		if (first == end || context.event != event)
			continue;
		thread = thread_ends_find(&counts->thread_ends, batch->recording, event,
					  context.tid);
		last = thread == KEY_NONE ? NULL : &counts->thread_ends.ends.items[thread];
		if (!last || (batch_keeps(batch, row) && !join(counts, batch, first, end, last)))
			return false;
		if (!batch_keeps(batch, row))
			*last = 0;
	}
	return thread_ends_mind_gaps(&counts->thread_ends, batch, samples, &sideband);
}
