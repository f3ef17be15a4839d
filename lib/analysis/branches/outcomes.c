/* SPDX-License-Identifier: MIT */
#include "analysis/branches/outcomes.h"

static struct source_outcome point_of(uint32_t event_kind, struct location location)
{
	return (struct source_outcome){ .area = pack_pair(event_kind, location_space(location)),
					.offset = location.offset };
}

static int compare_points(const void *a_item, const void *b_item)
{
	const struct source_outcome *a = a_item, *b = b_item;

	return a->area != b->area ? compare_u64(a->area, b->area)
				  : compare_u64(a->offset, b->offset);
}

/* The first source at or after a point. The list ends with a sentinel, so there is always one. */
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

/* NULL if it is not listed. */
static struct outcome *outcome_at(const outcome_list *outcomes, uint32_t event_kind,
				  struct location location)
{
	struct source_outcome point = point_of(event_kind, location),
			      *source = source_from(outcomes, point);

	return compare_points(source, &point) == 0 ? &source->outcome : NULL;
}

static void count_targets(const struct branch_table *table, const outcome_list *outcomes)
{
	for (size_t i = 0; i < branch_table_count(table); i++) {
		struct branch branch = branch_table_branch(table, i);
		struct outcome *outcome = outcome_at(outcomes, branch.event_kind, branch.from);

		if (!outcome)
			continue;
		outcome->all_targets =
			saturating_add(outcome->all_targets, branch_table_tally(table, i).weight);
		outcome->targets++;
	}
}

static bool holds_source(const void *outcomes, uint32_t event_kind, struct location start,
			 uint64_t size)
{
	struct source_outcome first = point_of(event_kind, start);
	const struct source_outcome *source = source_from(outcomes, first);

	return source->area == first.area && source->offset - first.offset < size;
}

static void take_block(const struct block_counts *blocks, const struct counted_blocks *block,
		       const outcome_list *outcomes)
{
	uint32_t branch = sound_range_of(blocks, block->first_exit).branch;
	struct outcome *outcome =
		outcome_at(outcomes, block->event_kind,
			   branch_table_branch(&blocks->counts->branches, branch).from);

	if (!outcome || block->weight == UINT64_MAX)
		return;
	outcome->reached = block->weight;
	outcome->taken += counted_blocks_taken(blocks, block).weight;
}

bool outcomes_find(const struct branch_counts *counts, struct symbolizer *symbolizer,
		   const struct branch_table *ranked, const ranking_list *rankings,
		   outcome_list *outcomes)
{
	struct block_counts blocks = { .counts = counts,
				       .symbolizer = symbolizer,
				       .focus = { .holds_location = holds_source,
						  .context = outcomes } };
	bool ok = list_sources(ranked, rankings, outcomes) && block_counts_make(&blocks);

	if (ok)
		count_targets(&counts->branches, outcomes);
	array_each (block, &blocks.blocks)
		if (ok && block->exit_count)
			take_block(&blocks, block, outcomes);
	block_counts_free(&blocks);
	return ok;
}

struct outcome outcome_of(const outcome_list *outcomes, struct branch branch)
{
	return source_from(outcomes, point_of(branch.event_kind, branch.from))->outcome;
}
