/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/count_report.h"

#include "base/numbers.h"

/* `count` runs of a fragment ended after its first `instructions`; at `point`, unless that is 0. */
struct departure {
	struct code_address start;
	uint32_t fragment, instructions;
	uint32_t point, target;
	int64_t count;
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
	struct sums instructions;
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
	enum branch_type type = report->records->points.items[departure->point].type;

	return !departure->target || (type && type != BRANCH_SYSCALL);
}

/* The order is total, so that a trace does not depend on the order of translation. */
static int compare_departures(const void *first, const void *second)
{
	const struct departure *a = first, *b = second;
	const uint64_t left[] = { a->start.address, a->start.mapping, a->fragment, a->instructions,
				  a->target },
		       right[] = { b->start.address, b->start.mapping, b->fragment, b->instructions,
				   b->target };
	size_t i = 0;

	while (i + 1 < COUNT_OF(left) && left[i] == right[i])
		i++;
	return compare_u64(left[i], right[i]);
}

static void gather(struct report *report, const struct tally *tally)
{
	for (size_t i = 0; i < tally->edges.slot_count; i++) {
		const struct edge *edge = &tally->edges.slots[i];

		if (edge->count)
			add_departure(report, (struct departure){
						      .fragment = edge_source(edge),
						      .instructions = edge->instructions,
						      .point = edge_point(edge, report->records),
						      .target = edge_target(edge),
						      .count = (int64_t)edge->count });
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
							     arrival.fragment),
				.end = code_records_branch(report->records, departure->point,
							   departure->target),
				.count = arrival.count }));
	}
}

/* Takes all the departures from one fragment, and gives their number. */
static size_t add_instructions(struct report *report, size_t first)
{
	const struct departure *departures = report->departures.items + first;
	const struct fragment_record *fragment =
		&report->records->fragments.items[departures->fragment];
	struct sum_key at = key_of(departures->start);
	int64_t leaving[MAX_SOURCE_INSTRUCTIONS + 1] = { 0 }, running = 0;
	size_t count = 0;

	for (; first + count < report->departures.count &&
	       departures[count].fragment == departures->fragment;
	     count++) {
		leaving[departures[count].instructions] += departures[count].count;
		running += departures[count].count;
	}
	for (size_t i = 0; i < fragment->count; i++) {
		running -= leaving[i];
		if (running)
			sums_add(&report->instructions, at, running);
		at.first += report->records->lengths.items[fragment->lengths + i];
	}
	return count;
}

static void send_instructions(struct report *report, struct outbox *outbox, struct message message)
{
	const struct sums *sums = &report->instructions;
	ARRAY(struct counted_instruction) counted = { 0 };

	report->failed |= !array_reserve(&counted, sums->values.count);
	for (size_t i = 0; !report->failed && i < sums->values.count; i++)
		if (sums->values.items[i] > 0)
			counted.items[counted.count++] = (struct counted_instruction){
				.at = { .address = sums_key(sums, i).first,
					.mapping = sums_key(sums, i).second },
				.count = (uint64_t)sums->values.items[i]
			};
	message.kind = MESSAGE_INSTRUCTIONS;
	outbox_put_list(outbox, message, counted.items, counted.count, sizeof(*counted.items));
	array_free(&counted);
}

bool count_report(const struct code_records *records, const struct tally *tally,
		  struct outbox *outbox, struct message message)
{
	struct report report = { .records = records };

	gather(&report, tally);
	array_each (departure, &report.departures)
		add_ranges(&report, departure);
	for (size_t done = 0; done < report.departures.count;)
		done += add_instructions(&report, done);
	message.kind = MESSAGE_RANGES;
	outbox_put_list(outbox, message, report.ranges.items, report.ranges.count,
			sizeof(*report.ranges.items));
	send_instructions(&report, outbox, message);
	report.failed |=
		report.first_arrivals.failed || report.instructions.failed || tally->stops.failed;
	array_free(&report.departures);
	array_free(&report.arrivals);
	array_free(&report.ranges);
	sums_free(&report.first_arrivals);
	sums_free(&report.instructions);
	return !report.failed;
}
