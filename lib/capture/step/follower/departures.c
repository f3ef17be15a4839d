/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/departures.h"

#include <pebt/sample.h>

#include "base/sort.h"

enum {
	RANK_BITS = 26,
	INSTRUCTION_BITS = 7,
	PREDICTION_BITS = 2,
};

_Static_assert(MAX_FRAGMENT_ID < 1 << RANK_BITS && MAX_SOURCE_INSTRUCTIONS < 1 << INSTRUCTION_BITS,
	       "a departure must have a key of 64 bits");

struct gathering {
	const struct code_records *records;
	ARRAY(struct departure) unsorted;
	u32_array ranks; /* by fragment; at first just 1 for those in use */
	sort_list order;
	bool failed;
};

static void add(struct gathering *all, struct departure departure)
{
	all->ranks.items[departure.fragment] = 1;
	all->ranks.items[departure.target] = departure.target != 0;
	all->failed |= !array_append(&all->unsorted, departure);
}

static void add_point(struct gathering *all, const struct point_record *point, uint32_t target,
		      int64_t count, uint8_t prediction)
{
	const struct fragment_record *fragments = all->records->fragments.items;

	if (count > 0)
		add(all, (struct departure){ .count = count,
					     .fragment = point->fragment,
					     .point = fragments[point->fragment].first_point +
						      point->number,
					     .target = fragments[target].original,
					     .instructions = point->count,
					     .prediction = prediction,
					     .is_taken = is_taken_branch(point) });
}

static void add_edge(struct gathering *all, const struct tally *tally, const struct edge *edge,
		     bool has_predictions)
{
	const struct point_record *last =
		&all->records->points.items[edge_point(edge, all->records)];
	int64_t count = (int64_t)edge->count,
		wrong = sums_get(&tally->mispredicts, (struct sum_key){ .first = edge->key });

	for (const struct point_record *point = last - edge->exit; point < last; point++)
		if (point->next)
			add_point(all, point, point->next, count, 0);
	add_point(all, last, edge_target(edge), wrong, PEBT_BRANCH_MISPREDICTED);
	add_point(all, last, edge_target(edge), count - wrong,
		  has_predictions ? PEBT_BRANCH_PREDICTED : 0);
}

static void add_stops(struct gathering *all, const struct sums *stops)
{
	for (size_t i = 0; i < stops->values.count; i++)
		add(all, (struct departure){
				 .count = stops->values.items[i],
				 .fragment = all->records->fragments.items[sums_key(stops, i).first]
						     .original,
				 .instructions = (uint8_t)sums_key(stops, i).second });
}

static bool rank_fragments(struct gathering *all, struct departures *out)
{
	const struct fragment_record *fragments = all->records->fragments.items, *last = NULL;

	for (size_t id = 0; id < all->ranks.count; id++)
		if (all->ranks.items[id] &&
		    !array_append(&all->order,
				  ((struct sort_item){ .key = fragments[id].pc, .value = id })))
			return false;
	if (!sort_items(all->order.items, all->order.count) ||
	    !array_reset(&out->places, all->ranks.count))
		return false;
	for (size_t rank = 0; rank < all->order.count; rank++) {
		uint64_t id = all->order.items[rank].value;

		out->place_count += !last || last->pc != fragments[id].pc ||
				    last->mapping != fragments[id].mapping;
		out->places.items[id] = out->place_count;
		all->ranks.items[id] = (uint32_t)rank + 1;
		last = &fragments[id];
	}
	return true;
}

static uint64_t key_of(const struct gathering *all, const struct departure *departure)
{
	uint64_t key = (uint64_t)all->ranks.items[departure->fragment] << INSTRUCTION_BITS |
		       departure->instructions;

	key = key << 2 | (uint64_t)departure->is_taken << 1 | (departure->point != 0);
	return (key << RANK_BITS | all->ranks.items[departure->target]) << PREDICTION_BITS |
	       departure->prediction;
}

/* Several routes may have run through one point. */
static bool sort_and_merge(struct gathering *all, struct departures *out)
{
	if (!array_resize(&all->order, all->unsorted.count) ||
	    !array_reserve(&out->list, all->unsorted.count))
		return false;
	for (size_t i = 0; i < all->unsorted.count; i++)
		all->order.items[i] =
			(struct sort_item){ .key = key_of(all, &all->unsorted.items[i]),
					    .value = i };
	if (!sort_items(all->order.items, all->order.count))
		return false;
	array_each (item, &all->order) {
		if (item > all->order.items && item[-1].key == item->key)
			out->list.items[out->list.count - 1].count +=
				all->unsorted.items[item->value].count;
		else
			out->list.items[out->list.count++] = all->unsorted.items[item->value];
	}
	return true;
}

bool departures_gather(struct departures *departures, const struct code_records *records,
		       const struct tally *tally, bool has_predictions)
{
	struct gathering all = { .records = records };
	bool ok = array_reset(&all.ranks, records->fragments.count) &&
		  array_reserve(&all.unsorted, tally->edges.count);

	for (size_t i = 0; ok && i < tally->edges.slot_count; i++)
		if (tally->edges.slots[i].count && tally->edges.slots[i].exit != NO_EXIT)
			add_edge(&all, tally, &tally->edges.slots[i], has_predictions);
	if (ok)
		add_stops(&all, &tally->stops);
	ok = ok && !all.failed && rank_fragments(&all, departures) &&
	     sort_and_merge(&all, departures);
	array_free(&all.unsorted);
	array_free(&all.ranks);
	array_free(&all.order);
	return ok;
}

void departures_free(struct departures *departures)
{
	array_free(&departures->list);
	array_free(&departures->places);
}
