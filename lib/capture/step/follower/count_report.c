/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/count_report.h"

#include <pebt/sample.h>

#include "base/numbers.h"
#include "capture/step/costs/system_calls.h"

/* `count` runs of a fragment ended after its first `instructions`; at `point`, unless that is 0. */
struct departure {
	struct code_address start;
	uint32_t fragment, instructions;
	uint32_t point, target;
	int64_t count;
	uint64_t prediction; /* the flags of that branch */
};

/* Ranges that have begun with a branch, and have come as far as some address. */
struct arrival {
	uint32_t point, fragment; /* of that branch */
	uint32_t next;            /* another at that address, plus 1 */
	uint64_t count;
};

struct report {
	const struct code_records *records;
	ARRAY(struct departure) departures;
	ARRAY(struct arrival) arrivals;
	struct sums first_arrivals; /* by address; each is an index plus 1 */
	ARRAY(struct counted_range) ranges;
	struct key_table addresses; /* of instructions */
	ARRAY(struct costs) costs;  /* by those */
	uint64_t work[WORK_COUNT];
	bool failed;
};

static struct sum_key key_of(struct code_address at)
{
	return (struct sum_key){ .first = at.address, .second = at.mapping };
}

static void add_departure(struct report *report, struct departure departure)
{
	departure.start = start_of(&report->records->fragments.items[departure.fragment]);
	report->failed |= !array_append(&report->departures, departure);
}

static void add_arrival(struct report *report, uint32_t fragment, struct arrival arrival)
{
	struct sum_key at = key_of(start_of(&report->records->fragments.items[fragment]));

	arrival.next = (uint32_t)sums_get(&report->first_arrivals, at);
	report->failed |= !array_append(&report->arrivals, arrival);
	sums_add(&report->first_arrivals, at, (int64_t)report->arrivals.count - arrival.next);
}

static bool ends_range(const struct report *report, const struct departure *departure)
{
	return !departure->target ||
	       is_taken_branch(&report->records->points.items[departure->point]);
}

/* The order is total, so that a trace does not depend on the order of translation. */
static int compare_departures(const void *first, const void *second)
{
	const struct departure *a = first, *b = second;
	const uint64_t left[] = { a->start.address, a->start.mapping, a->fragment,
				  a->instructions,  a->target,        a->prediction },
		       right[] = { b->start.address, b->start.mapping, b->fragment,
				   b->instructions,  b->target,        b->prediction };
	size_t i = 0;

	while (i + 1 < COUNT_OF(left) && left[i] == right[i])
		i++;
	return compare_u64(left[i], right[i]);
}

static void add_edge(struct report *report, const struct edge *edge, int64_t count,
		     uint64_t prediction)
{
	if (count > 0)
		add_departure(report,
			      (struct departure){ .fragment = edge_source(edge),
						  .instructions = edge->instructions,
						  .point = edge_point(edge, report->records),
						  .target = edge_target(edge),
						  .count = count,
						  .prediction = prediction });
}

static void gather(struct report *report, const struct tally *tally, bool has_predictions)
{
	for (size_t i = 0; i < tally->edges.slot_count; i++) {
		const struct edge *edge = &tally->edges.slots[i];
		int64_t wrong = edge->count ? sums_get(&tally->mispredicts,
						       (struct sum_key){ .first = edge->key })
					    : 0;

		add_edge(report, edge, wrong, PEBT_BRANCH_MISPREDICTED);
		add_edge(report, edge, (int64_t)edge->count - wrong,
			 has_predictions ? PEBT_BRANCH_PREDICTED : 0);
	}
	for (size_t i = 0; i < tally->stops.values.count; i++)
		add_departure(report,
			      (struct departure){
				      .fragment = (uint32_t)sums_key(&tally->stops, i).first,
				      .instructions = (uint32_t)sums_key(&tally->stops, i).second,
				      .count = tally->stops.values.items[i] });
	array_sort(&report->departures, compare_departures);
	array_each (departure, &report->departures)
		if (departure->target && ends_range(report, departure))
			add_arrival(report, departure->target,
				    (struct arrival){ .point = departure->point,
						      .fragment = departure->target,
						      .count = (uint64_t)departure->count });
}

/* Takes at most `count` of the ranges that have come to a fragment. With none, they begin there. */
static struct arrival take_arrival(struct report *report, const struct departure *departure,
				   uint64_t count)
{
	int64_t first = sums_get(&report->first_arrivals, key_of(departure->start));
	struct arrival *arrival, taken;

	if (!first || report->failed)
		return (struct arrival){ .fragment = departure->fragment, .count = count };
	arrival = &report->arrivals.items[first - 1];
	taken = *arrival;
	taken.count = min_u64(count, arrival->count);
	arrival->count -= taken.count;
	if (!arrival->count)
		sums_add(&report->first_arrivals, key_of(departure->start), arrival->next - first);
	return taken;
}

/*
 * Pairs arrivals with departures. Which led to which is not known, but any pairing gives each the
 * right count. A range that goes on past its fragment arrives at a later one, which is still to
 * come.
 */
static void add_ranges(struct report *report, const struct departure *departure)
{
	for (uint64_t left = (uint64_t)departure->count; departure->point && left;) {
		struct arrival arrival = take_arrival(report, departure, left);

		left -= arrival.count;
		if (!ends_range(report, departure)) {
			add_arrival(report, departure->target, arrival);
			continue;
		}
		report->failed |= !array_append(
			&report->ranges,
			((struct counted_range){
				.start = code_records_branch(report->records, arrival.point,
							     arrival.fragment, 0),
				.end = code_records_branch(report->records, departure->point,
							   departure->target,
							   departure->prediction),
				.count = arrival.count }));
	}
}

/* NULL when memory runs out. */
static struct costs *costs_at(struct report *report, struct code_address at)
{
	uint32_t number = key_table_add(&report->addresses, &at);

	report->failed |= number == KEY_NONE || !array_extend(&report->costs, number + 1);
	return report->failed ? NULL : &report->costs.items[number];
}

static void add_work(struct report *report, struct costs *costs, enum work work, int64_t count)
{
	if (costs)
		costs_add_work(costs, work, count);
	report->work[work] += (uint64_t)count;
}

/* Takes all the departures from one fragment, and gives their number. */
static size_t add_instructions(struct report *report, size_t first)
{
	const struct code_records *records = report->records;
	const struct departure *departures = report->departures.items + first, *at = departures;
	const struct fragment_record *fragment = &records->fragments.items[departures->fragment];
	const struct instruction_record *instructions =
		&records->instructions.items[fragment->first_instruction];
	int64_t leaving[MAX_SOURCE_INSTRUCTIONS + 1] = { 0 },
						  taken[MAX_SOURCE_INSTRUCTIONS + 1] = { 0 },
						  running = 0;
	struct code_address address = departures->start;

	for (; at < report->departures.items + report->departures.count &&
	       at->fragment == departures->fragment;
	     at++) {
		leaving[at->instructions] += at->count;
		if (at->point && is_taken_branch(&records->points.items[at->point]))
			taken[at->instructions] += at->count;
		running += at->count;
	}
	for (size_t i = 0; i < fragment->count; address.address += instructions[i++].length) {
		struct costs *costs;

		running -= leaving[i];
		if (!running || !(costs = costs_at(report, address)))
			continue;
		costs->of[COST_INSTRUCTIONS] += running;
		add_work(report, costs, instructions[i].work, running);
		add_work(report, costs, WORK_TAKEN_BRANCH, taken[i + 1]);
	}
	return (size_t)(at - departures);
}

static void add_metered_work(struct report *report, const struct tally *tally)
{
	const uint64_t *keys = key_table_keys(&tally->metered_keys);

	for (size_t i = 0; i < tally->metered.count; i++) {
		struct costs *costs = costs_at(
			report, code_records_address(report->records, (uint32_t)(keys[i] >> 32),
						     (uint32_t)keys[i]));

		for (size_t kind = 0; kind < METERED_WORK_COUNT; kind++)
			add_work(report, costs, (enum work)(FIRST_METERED_WORK + kind),
				 (int64_t)tally->metered.items[i].counts[kind]);
	}
	for (size_t i = 0; i < tally->system_calls.values.count; i++) {
		struct sum_key key = sums_key(&tally->system_calls, i);

		add_work(report,
			 costs_at(report, (struct code_address){ .address = system_call_address(
									 (uint32_t)key.first),
								 .mapping = SYSTEM_CALLS_MAPPING }),
			 (enum work)key.second, tally->system_calls.values.items[i]);
	}
}

static void send_costs(struct report *report, enum cost first, struct outbox *outbox,
		       struct message message)
{
	const struct code_address *addresses = key_table_keys(&report->addresses);
	ARRAY(struct counted_instruction) counted = { 0 };

	report->failed |= !array_reserve(&counted, report->costs.count);
	message.kind = MESSAGE_INSTRUCTIONS;
	for (message.value = first; !report->failed && message.value < COST_COUNT;
	     message.value++) {
		counted.count = 0;
		for (size_t i = 0; i < report->costs.count; i++)
			if (report->costs.items[i].of[message.value] > 0)
				counted.items[counted.count++] = (struct counted_instruction){
					.at = addresses[i],
					.count = (uint64_t)report->costs.items[i].of[message.value]
				};
		outbox_put_list(outbox, message, counted.items, counted.count,
				sizeof(*counted.items));
	}
	message.kind = MESSAGE_WORK;
	outbox_put(outbox, message, report->work, sizeof(report->work));
	array_free(&counted);
}

/* The branches of an ordered trace have told of its ranges and instructions already. */
bool count_report(const struct code_records *records, const struct tally *tally,
		  const struct settings *settings, struct outbox *outbox, struct message message)
{
	struct report report = { .records = records };
	bool is_ordered = settings->mode == ENGINE_ORDER;

	gather(&report, tally, settings->cache_sets);
	for (size_t i = 0; !is_ordered && i < report.departures.count; i++)
		add_ranges(&report, &report.departures.items[i]);
	for (size_t done = 0; done < report.departures.count;)
		done += add_instructions(&report, done);
	add_metered_work(&report, tally);
	message.kind = MESSAGE_RANGES;
	outbox_put_list(outbox, message, report.ranges.items, report.ranges.count,
			sizeof(*report.ranges.items));
	send_costs(&report, is_ordered ? COST_CYCLES : COST_INSTRUCTIONS, outbox, message);
	report.failed |= report.first_arrivals.failed || tally->stops.failed ||
			 tally->mispredicts.failed || tally->system_calls.failed;
	array_free(&report.departures);
	array_free(&report.arrivals);
	array_free(&report.ranges);
	sums_free(&report.first_arrivals);
	key_table_free(&report.addresses);
	array_free(&report.costs);
	return !report.failed;
}
