/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/count_report.h"

#include <pebt/sample.h>

#include "base/sort.h"
#include "capture/step/costs/system_calls.h"
#include "capture/step/follower/departures.h"

/* Ranges that have begun with a branch, and have come as far as some address. */
struct arrival {
	uint32_t point, fragment; /* of that branch */
	uint32_t next;            /* another at that address, plus 1 */
	uint64_t count;
};

/* What an instruction costs by the number of its runs alone. */
struct fixed_count {
	struct code_address at;
	int64_t instructions, cycles;
};

struct metered_count {
	struct code_address at;
	struct costs costs;
};

struct report {
	const struct code_records *records;
	struct outbox *outbox;
	struct message message;
	struct departures departures;
	ARRAY(struct arrival) arrivals;
	u32_array first_arrivals; /* by place; each is an index plus 1 */
	ARRAY(struct counted_range) ranges;
	ARRAY(struct fixed_count) fixed;
	ARRAY(struct metered_count) metered;
	ARRAY(struct counted_address) unsent; /* of the message's mapping */
	uint64_t work[WORK_COUNT];
	bool failed;
};

static uint32_t *first_arrival_at(const struct report *report, uint32_t fragment)
{
	return &report->first_arrivals.items[report->departures.places.items[fragment]];
}

static void add_arrival(struct report *report, uint32_t fragment, struct arrival arrival)
{
	arrival.next = *first_arrival_at(report, fragment);
	if (array_append(&report->arrivals, arrival))
		*first_arrival_at(report, fragment) = (uint32_t)report->arrivals.count;
	else
		report->failed = true;
}

/* Takes at most `count` of the ranges that have come to a fragment. With none, they begin there. */
static struct arrival take_arrival(struct report *report, uint32_t fragment, uint64_t count)
{
	uint32_t *first = first_arrival_at(report, fragment);
	struct arrival *arrival, taken;

	if (!*first)
		return (struct arrival){ .fragment = fragment, .count = count };
	arrival = &report->arrivals.items[*first - 1];
	taken = *arrival;
	taken.count = min_u64(count, arrival->count);
	arrival->count -= taken.count;
	if (!arrival->count)
		*first = arrival->next;
	return taken;
}

static void send_ranges(struct report *report)
{
	report->message.kind = MESSAGE_RANGES;
	if (report->ranges.count)
		outbox_put(report->outbox, report->message, report->ranges.items,
			   report->ranges.count * sizeof(*report->ranges.items));
	report->ranges.count = 0;
}

/*
 * Pairs arrivals with departures. Which led to which is not known, but any pairing gives each the
 * right count. A range that goes on past its fragment arrives at a later one, which is still to
 * come.
 */
static void add_ranges(struct report *report, const struct departure *departure)
{
	for (uint64_t left = (uint64_t)departure->count; departure->point && left;) {
		struct arrival arrival = take_arrival(report, departure->fragment, left);

		left -= arrival.count;
		if (departure->target && !departure->is_taken) {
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
		if (report->ranges.count == OUTBOX_SIZE / sizeof(struct counted_range))
			send_ranges(report);
	}
}

static void report_ranges(struct report *report)
{
	if (!array_reset(&report->first_arrivals, report->departures.place_count + 1)) {
		report->failed = true;
		return;
	}
	array_each (departure, &report->departures.list)
		if (departure->target && departure->is_taken)
			add_arrival(report, departure->target,
				    (struct arrival){ .point = departure->point,
						      .fragment = departure->target,
						      .count = (uint64_t)departure->count });
	array_each (departure, &report->departures.list)
		add_ranges(report, departure);
	send_ranges(report);
}

/*
 * The counts are in the order of their addresses. Fragments come in that order and are short, so
 * only the last few can overlap a new one. `next` is where to go on, and there must be room.
 */
static struct fixed_count *fixed_count_at(struct report *report, struct code_address at,
					  size_t *next)
{
	struct fixed_count *count = &report->fixed.items[*next],
			   *end = &report->fixed.items[report->fixed.count];

	while (count < end && (count->at.address < at.address || (count->at.address == at.address &&
								  count->at.mapping != at.mapping)))
		count++;
	if (count == end || count->at.address != at.address) {
		if (count < end)
			memmove(count + 1, count, (size_t)(end - count) * sizeof(*count));
		*count = (struct fixed_count){ .at = at };
		report->fixed.count++;
	}
	*next = (size_t)(count + 1 - report->fixed.items);
	return count;
}

static int64_t price_of(struct report *report, enum work work, int64_t count)
{
	report->work[work] += (uint64_t)count;
	return count * work_prices[work].cycles;
}

/* Takes all the departures from one fragment, and gives the first from the next. */
static const struct departure *add_instructions(struct report *report, const struct departure *at)
{
	const struct departure *last = report->departures.list.items +
				       report->departures.list.count,
			       *end = at;
	const struct fragment_record *fragment = &report->records->fragments.items[at->fragment];
	const struct instruction_record *instruction =
		&report->records->instructions.items[fragment->first_instruction];
	struct code_address address = start_of(fragment);
	size_t next = report->fixed.count;
	int64_t running = 0;

	for (; end < last && end->fragment == at->fragment; end++)
		running += end->count;
	if (!array_reserve(&report->fixed, report->fixed.count + fragment->count)) {
		report->failed = true;
		return last;
	}
	while (next && report->fixed.items[next - 1].at.address >= address.address)
		next--;
	for (size_t done = 1; at < end && done <= fragment->count;
	     address.address += instruction++->length, done++) {
		struct fixed_count *count = running ? fixed_count_at(report, address, &next)
						    : &(struct fixed_count){ 0 };

		count->instructions += running;
		count->cycles += price_of(report, instruction->work, running);
		for (; at < end && at->instructions <= done; at++) {
			count->cycles +=
				price_of(report, WORK_TAKEN_BRANCH, at->is_taken ? at->count : 0);
			running -= at->count;
		}
	}
	return end;
}

/* NULL if it has none. */
static struct fixed_count *find_fixed_count(const struct report *report, struct code_address at)
{
	size_t low = 0;

	for (size_t high = report->fixed.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (report->fixed.items[middle].at.address < at.address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < report->fixed.count && report->fixed.items[low].at.address == at.address;
	     low++)
		if (report->fixed.items[low].at.mapping == at.mapping)
			return &report->fixed.items[low];
	return NULL;
}

/* Equal addresses must come in a row. */
static void add_metered(struct report *report, struct code_address at, enum work work,
			int64_t count)
{
	size_t size = report->metered.count;

	if (!count)
		return;
	if (!size || memcmp(&report->metered.items[size - 1].at, &at, sizeof(at)) != 0)
		size++;
	if (!array_extend(&report->metered, size)) {
		report->failed = true;
		return;
	}
	report->metered.items[size - 1].at = at;
	costs_add_work(&report->metered.items[size - 1].costs, work, count);
	report->work[work] += (uint64_t)count;
}

static struct code_address metered_address(const struct report *report, const struct tally *tally,
					   size_t number)
{
	uint64_t key = ((const uint64_t *)key_table_keys(&tally->metered_keys))[number];

	return code_records_address(report->records, (uint32_t)(key >> 32), (uint32_t)key);
}

static void add_metered_instructions(struct report *report, const struct tally *tally)
{
	sort_list order = { 0 };

	for (size_t i = 0; i < tally->metered.count; i++)
		report->failed |= !array_append(
			&order,
			((struct sort_item){ .key = metered_address(report, tally, i).address,
					     .value = i }));
	report->failed |= !sort_items(order.items, order.count);
	array_each (item, &order) {
		struct code_address at = metered_address(report, tally, item->value);

		for (size_t kind = 0; kind < METERED_WORK_COUNT; kind++)
			add_metered(report, at, (enum work)(FIRST_METERED_WORK + kind),
				    (int64_t)tally->metered.items[item->value].counts[kind]);
	}
	array_free(&order);
	array_each (metered, &report->metered) {
		struct fixed_count *fixed = find_fixed_count(report, metered->at);

		if (fixed) {
			fixed->cycles += metered->costs.of[COST_CYCLES];
			metered->costs.of[COST_CYCLES] = 0;
		}
	}
}

static void add_system_calls(struct report *report, const struct sums *calls)
{
	sort_list order = { 0 };

	for (size_t i = 0; i < calls->values.count; i++)
		report->failed |= !array_append(
			&order,
			((struct sort_item){ .key = sums_key(calls, i).first, .value = i }));
	report->failed |= !sort_items(order.items, order.count);
	array_each (item, &order)
		add_metered(
			report,
			(struct code_address){ .address = system_call_address((uint32_t)item->key),
					       .mapping = SYSTEM_CALLS_MAPPING },
			(enum work)sums_key(calls, item->value).second,
			calls->values.items[item->value]);
	array_free(&order);
}

static void send_counts(struct report *report)
{
	if (report->unsent.count)
		outbox_put(report->outbox, report->message, report->unsent.items,
			   report->unsent.count * sizeof(*report->unsent.items));
	report->unsent.count = 0;
}

static void queue_count(struct report *report, struct code_address at, int64_t count)
{
	if (count <= 0)
		return;
	if (at.mapping != report->message.mapping ||
	    report->unsent.count == OUTBOX_SIZE / sizeof(struct counted_address))
		send_counts(report);
	report->message.mapping = at.mapping;
	report->failed |= !array_append(
		&report->unsent,
		((struct counted_address){ .address = at.address, .count = (uint64_t)count }));
}

static void send_cost(struct report *report, enum cost cost)
{
	report->message.kind = MESSAGE_INSTRUCTIONS;
	report->message.value = cost;
	if (cost <= COST_CYCLES)
		array_each (fixed, &report->fixed)
			queue_count(report, fixed->at,
				    cost == COST_CYCLES ? fixed->cycles : fixed->instructions);
	array_each (metered, &report->metered)
		queue_count(report, metered->at, metered->costs.of[cost]);
	send_counts(report);
}

static void report_costs(struct report *report, const struct tally *tally, enum cost first)
{
	const struct departure *at = report->departures.list.items;

	while (report->departures.list.count &&
	       at < report->departures.list.items + report->departures.list.count)
		at = add_instructions(report, at);
	add_metered_instructions(report, tally);
	add_system_calls(report, &tally->system_calls);
	for (enum cost cost = first; cost < COST_COUNT; cost++)
		send_cost(report, cost);
	report->message.kind = MESSAGE_WORK;
	outbox_put(report->outbox, report->message, report->work, sizeof(report->work));
}

/* The branches of an ordered trace have told of its ranges and instructions already. */
bool count_report(const struct code_records *records, const struct tally *tally,
		  const struct settings *settings, struct outbox *outbox, struct message message)
{
	struct report report = { .records = records, .outbox = outbox, .message = message };
	bool is_ordered = settings->mode == ENGINE_ORDER;

	report.failed =
		!departures_gather(&report.departures, records, tally, settings->cache_sets) ||
		tally->stops.failed || tally->mispredicts.failed || tally->system_calls.failed;
	if (!report.failed && !is_ordered)
		report_ranges(&report);
	if (!report.failed)
		report_costs(&report, tally, is_ordered ? COST_CYCLES : COST_INSTRUCTIONS);
	departures_free(&report.departures);
	array_free(&report.arrivals);
	array_free(&report.first_arrivals);
	array_free(&report.ranges);
	array_free(&report.fixed);
	array_free(&report.metered);
	array_free(&report.unsent);
	return !report.failed;
}
