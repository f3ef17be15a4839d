/* SPDX-License-Identifier: MIT */
#include "analysis/outcomes.h"

static struct source_outcome point_of(uint32_t event_kind, struct location location)
{
	return (struct source_outcome){ pack_pair(event_kind, location_space(location)),
					location.offset };
}

static int compare_points(const void *a_item, const void *b_item)
{
	const struct source_outcome *a = a_item, *b = b_item;

	return a->area != b->area ? compare_u64(a->area, b->area)
				  : compare_u64(a->offset, b->offset);
}

/* The first source at or past a point. The list ends with one that is past all. */
static struct source_outcome *source_from(const outcome_list *outcomes, struct source_outcome point)
{
	size_t low = 0, high = outcomes->count - 1;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_points(&outcomes->items[middle], &point) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return &outcomes->items[low];
}

static bool list_sources(const struct branch_table *table, const ranking_list *rankings,
			 outcome_list *outcomes)
{
	for (size_t kind = 0; kind < rankings->count; kind++) {
		for (size_t i = 0; i < rankings->items[kind].top.count; i++) {
			struct branch branch =
				branch_table_branch(table, rankings->items[kind].top.items[i]);

			if (!array_append(outcomes, point_of(branch.event_kind, branch.from)))
				return false;
		}
	}
	array_sort(outcomes, compare_points);
	return array_append(outcomes, ((struct source_outcome){ .area = UINT64_MAX }));
}

/* The ranges that hold an address are those that have begun, less those that have ended. */
bool outcomes_find(const struct branch_table *table, const struct branch_table *ranked,
		   const ranking_list *rankings, outcome_list *outcomes)
{
	uint64_t all_weight = 0;

	if (!list_sources(ranked, rankings, outcomes))
		return false;
	for (size_t i = 0; i < table->tallies.count; i++) {
		const struct branch_tally *tally = &table->tallies.items[i];
		struct branch branch = branch_table_branch(table, i);
		struct source_outcome from = point_of(branch.event_kind, branch.from),
				      *source = source_from(outcomes, from);

		all_weight = saturating_add(all_weight, tally->tally.weight);
		source_from(outcomes, point_of(branch.event_kind, branch.to))->outcome.reached +=
			tally->begun;
		if (compare_points(source, &from) == 0) {
			source->outcome.taken += tally->ended;
			source->outcome.all_targets =
				saturating_add(source->outcome.all_targets, tally->tally.weight);
			source->outcome.targets++;
			source++;
		}
		source->outcome.reached -= tally->ended;
	}
	for (size_t i = 1; i < outcomes->count; i++)
		outcomes->items[i].outcome.reached += outcomes->items[i - 1].outcome.reached;
	/* Differences of sums that may have wrapped mean nothing. */
	for (size_t i = 0; all_weight == UINT64_MAX && i < outcomes->count; i++)
		outcomes->items[i].outcome.reached = outcomes->items[i].outcome.taken = 0;
	return true;
}

struct outcome outcome_of(const outcome_list *outcomes, struct branch branch)
{
	return source_from(outcomes, point_of(branch.event_kind, branch.from))->outcome;
}
