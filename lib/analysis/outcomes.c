/* SPDX-License-Identifier: MIT */
#include "analysis/outcomes.h"

#include "base/sort.h"

/* A point is one end of a branch: twice its number, plus 1 for its source. */
static struct location location_of_point(const struct branch_table *table, uint64_t point)
{
	struct branch branch = branch_table_branch(table, point / 2);

	return point % 2 ? branch.from : branch.to;
}

/* By event and object, then by offset, and then targets first. Their keys tell the former two. */
static bool order_points(const struct branch_table *table, sort_list *points)
{
	size_t count = table->tallies.count;

	if (!array_resize(points, 2 * count))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct branch branch = branch_table_branch(table, i);

		points->items[i] = (struct sort_item){ branch.to.offset, 2 * i };
		points->items[count + i] = (struct sort_item){ branch.from.offset, 2 * i + 1 };
	}
	if (!sort_items(points->items, points->count))
		return false;
	for (struct sort_item *point = points->items; point < points->items + points->count;
	     point++)
		point->key = pack_pair(branch_table_branch(table, point->value / 2).event_kind,
				       location_space(location_of_point(table, point->value)));
	return sort_items(points->items, points->count);
}

static bool is_same_source(const struct branch_table *table, const struct sort_item *first,
			   const struct sort_item *other)
{
	return other->key == first->key && location_of_point(table, other->value).offset ==
						   location_of_point(table, first->value).offset;
}

/* The ranges that hold an address are those that have begun, less those that have ended. */
bool outcomes_find(const struct branch_table *table, outcome_list *outcomes)
{
	sort_list points = { 0 };
	bool ok = order_points(table, &points) && array_resize(outcomes, table->tallies.count);
	uint64_t open = 0;

	for (size_t first = 0, end; ok && first < points.count; first = end) {
		struct outcome outcome = { .reached = open };

		end = first + 1;
		if (points.items[first].value % 2 == 0) {
			open += table->tallies.items[points.items[first].value / 2].begun;
			continue;
		}
		for (end = first; end < points.count &&
				  is_same_source(table, &points.items[first], &points.items[end]);
		     end++) {
			const struct branch_tally *branch =
				&table->tallies.items[points.items[end].value / 2];

			outcome.taken += branch->ended;
			outcome.all_targets =
				saturating_add(outcome.all_targets, branch->tally.weight);
			outcome.targets++;
		}
		open -= outcome.taken;
		for (size_t i = first; i < end; i++)
			outcomes->items[points.items[i].value / 2] = outcome;
	}
	array_free(&points);
	return ok;
}
