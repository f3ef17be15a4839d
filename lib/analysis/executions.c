/* SPDX-License-Identifier: MIT */
#include "analysis/executions.h"

/* The mean number of instructions or branches in a range, or 0 if most lack their code. */
static double units_per_range(const struct block_counts *blocks, uint32_t event_kind,
			      enum event_unit unit)
{
	double units = 0, ranges = 0;

	for (size_t i = 0; i < blocks->blocks.count; i++) {
		const struct stretch *row = &blocks->blocks.items[i];
		const struct block *block = &row->graph->blocks.items[row->blocks.first];

		if (row->event_kind != event_kind || !block->instructions)
			continue;
		units += (double)row->weight *
			 (unit == UNIT_INSTRUCTIONS ? block->instructions : block->may_branch);
		for (uint32_t exit = row->first_exit; exit < row->first_exit + row->exit_count;
		     exit++)
			ranges += (double)sound_range_of(blocks, exit)->tally.weight;
	}
	return 2 * ranges > (double)blocks->kinds.items[event_kind].ranges.weight ? units / ranges
										  : 0;
}

/* The periods add up to all that the event counted, and the ranges are a fair sample of that. */
double executions_per_weight(const struct block_counts *blocks, uint32_t event_kind)
{
	const struct identities *identities = &blocks->counts->identities;
	const struct kind_totals *totals = &blocks->counts->kinds.items[event_kind];
	const struct pebt_event *event = identities_event(identities, event_kind);
	enum event_unit unit = event_unit_of(event, identities_cpu(identities, event_kind));
	double units_seen = (double)totals->ranges.weight;

	if (event_has_every_branch(event))
		return 1;
	if (unit == UNIT_OTHER || !event_has_stacks_wherever_it_counts(event))
		return 0;
	if (unit != UNIT_TAKEN_BRANCHES)
		units_seen *= units_per_range(blocks, event_kind, unit);
	return units_seen > 0 ? (double)totals->period_sum / units_seen : 0;
}
