/* SPDX-License-Identifier: MIT */
/* How long each entry of a stack took: its cycles, or where there are none, its instructions. */
#include "analysis/latency/latency.h"

static bool shows_calls_and_returns(const struct pebt_event *event)
{
	const uint64_t both = BRANCH_FILTER_ANY_CALL | BRANCH_FILTER_ANY_RETURN;

	return !event_why_no_ranges(event) || ((event->branch_filter & both) == both &&
					       !(event->branch_filter & BRANCH_FILTER_CALL_STACK));
}

static void choose_units(struct range_clock *clock)
{
	const struct branch_counts *counts = clock->roles->blocks->counts;

	for (size_t i = 0; i < branch_table_count(&counts->branches); i++)
		if (branch_table_tally(&counts->branches, i).timed)
			clock->kinds.items[branch_table_branch(&counts->branches, i).event_kind]
				.unit = CLOCK_CYCLES;
	for (uint32_t kind = 0; kind < clock->kinds.count; kind++) {
		const struct pebt_event *event = identities_event(counts->identities, kind);
		struct branch_clock *how = &clock->kinds.items[kind];

		how->has_ranges = !event_why_no_ranges(event);
		if (event_is_counted(event) || !shows_calls_and_returns(event))
			how->unit = CLOCK_NONE;
		else if (!how->unit && how->has_ranges)
			how->unit = CLOCK_INSTRUCTIONS;
		clock->needs_cycles |= how->unit == CLOCK_CYCLES;
	}
}

bool range_clock_make(struct range_clock *clock, const struct branch_roles *roles)
{
	const struct block_counts *blocks = roles->blocks;

	clock->roles = roles;
	if (!array_reset(&clock->kinds, blocks->counts->kinds.count) ||
	    !array_resize(&clock->branches, roles->of.count) ||
	    !array_reset(&clock->instructions_before, blocks->blocks.count + 1))
		return false;
	choose_units(clock);
	for (size_t i = 0; i < roles->of.count; i++)
		clock->branches.items[i] =
			clock->kinds.items[branch_table_branch(&blocks->counts->branches, i)
						   .event_kind];
	for (size_t i = 0; i < blocks->blocks.count; i++)
		clock->instructions_before.items[i + 1] =
			clock->instructions_before.items[i] +
			block_of(&blocks->blocks.items[i])->instructions;
	return true;
}

void range_clock_free(struct range_clock *clock)
{
	array_free(&clock->kinds);
	array_free(&clock->branches);
	array_free(&clock->instructions_before);
}
