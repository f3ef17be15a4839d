/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/count_report.h"

#include "base/numbers.h"

/* One end of a counted branch: where it leads, or where the range before it starts. */
struct junction {
	struct code_address at;
	uint32_t point, target;
	int64_t count;
};

typedef ARRAY(struct junction) junction_list;

/* `count` executions ran the first `instructions` of a fragment, and no more. */
struct reach {
	const struct fragment_record *fragment;
	uint32_t instructions;
	int64_t count;
};

struct report {
	const struct code_records *records;
	struct sums returns; /* by the point of a system call */
	junction_list arrivals, departures;
	ARRAY(struct reach) reaches;
	bool failed;
};

static struct code_address start_of(const struct fragment_record *fragment)
{
	return fragment ? (struct code_address){ .address = fragment->pc,
						 .mapping = fragment->mapping }
			: (struct code_address){ 0 };
}

struct step_branch branch_between(const struct code_records *records, uint32_t point,
				  uint32_t fragment)
{
	const struct point_record *from = code_records_point(records, point);
	struct step_branch branch = { .to = start_of(code_records_fragment(records, fragment)),
				      .type = BRANCH_FROM_KERNEL };

	if (!from)
		return branch;
	branch.from = start_of(code_records_fragment(records, from->fragment));
	branch.from.address += from->offset;
	branch.type = from->type;
	return branch;
}

/* Gives the fragment with which the range began. */
static const struct fragment_record *add_reach(struct report *report, struct point_record end,
					       int64_t count)
{
	for (const struct point_record *point = &end;;) {
		const struct fragment_record *fragment =
			code_records_fragment(report->records, point->fragment);

		report->failed |= !array_append(&report->reaches,
						((struct reach){ .fragment = fragment,
								 .instructions = point->count,
								 .count = count }));
		point = code_records_cut(report->records, fragment);
		if (!point)
			return fragment;
	}
}

static void add_return(struct report *report, const struct point_record *point, int64_t count)
{
	if (point && point->last_syscall)
		sums_add(&report->returns, (struct sum_key){ .first = point->last_syscall }, count);
}

/* Where a signal came, as if it were a point after the last instruction that had run. */
static struct point_record point_before(const struct code_records *records, uint32_t number,
					uint64_t offset)
{
	const struct fragment_record *fragment = code_records_fragment(records, number);
	const struct point_record *other = code_records_cut(records, fragment);
	struct point_record point = { .fragment = number,
				      .last_syscall = other ? other->last_syscall : 0 };

	for (uint64_t end = 0; end < offset && point.count < fragment->count; point.count++)
		end += records->lengths.items[fragment->lengths + point.count];
	for (uint32_t i = fragment->first_point;
	     (other = code_records_point(records, i)) && other->fragment == number; i++)
		if (other->type == BRANCH_SYSCALL && other->count <= point.count)
			point.last_syscall = i;
	return point;
}

static void add_stops(struct report *report, const struct sums *stops)
{
	for (size_t i = 0; i < stops->values.count; i++) {
		struct sum_key key = sums_key(stops, i);
		struct point_record point;

		if (!stops->values.items[i] ||
		    !code_records_fragment(report->records, (uint32_t)key.first))
			continue;
		point = point_before(report->records, (uint32_t)key.first, key.second);
		add_return(report, &point, stops->values.items[i]);
		add_reach(report, point, stops->values.items[i]);
	}
}

/* A system call ends its range as often as it was reached and did not return. */
static void add_edges(struct report *report, const struct sums *edges)
{
	for (size_t i = 0; i < edges->values.count; i++)
		add_return(report,
			   code_records_point(report->records, (uint32_t)sums_key(edges, i).first),
			   edges->values.items[i]);
	for (size_t i = 0; i < edges->values.count; i++) {
		struct sum_key key = sums_key(edges, i);
		struct junction edge = { .point = (uint32_t)key.first,
					 .target = (uint32_t)key.second,
					 .count = edges->values.items[i] };
		const struct point_record *point = code_records_point(report->records, edge.point);

		if (!edge.target)
			edge.count -= sums_get(&report->returns, key);
		if (!point || edge.count <= 0)
			continue;
		edge.at = start_of(add_reach(report, *point, edge.count));
		report->failed |= !array_append(&report->departures, edge);
		edge.at = start_of(code_records_fragment(report->records, edge.target));
		report->failed |= !array_append(&report->arrivals, edge);
	}
}

static int compare_addresses(struct code_address a, struct code_address b)
{
	return a.address != b.address ? compare_u64(a.address, b.address)
				      : compare_u64(a.mapping, b.mapping);
}

static int compare_junctions(const void *first, const void *second)
{
	const struct junction *a = first, *b = second;
	int order = compare_addresses(a->at, b->at);

	return order ? order
		     : compare_u64(pack_pair(a->point, a->target), pack_pair(b->point, b->target));
}

/*
 * Pairs arrivals with departures. Which led to which is not known, but any pairing gives each the
 * right count.
 */
static void send_ranges(struct report *report, struct outbox *outbox, struct message message)
{
	ARRAY(struct counted_range) ranges = { 0 };
	size_t next = 0;

	array_sort(&report->arrivals, compare_junctions);
	array_sort(&report->departures, compare_junctions);
	array_each (departure, &report->departures) {
		while (departure->count) {
			struct junction *arrival = next < report->arrivals.count
							   ? &report->arrivals.items[next]
							   : NULL;
			int order = arrival ? compare_addresses(arrival->at, departure->at) : 1;
			struct counted_range range = {
				.start = branch_between(report->records, order ? 0 : arrival->point,
							0),
				.end = branch_between(report->records, departure->point,
						      departure->target),
				.count = (uint64_t)departure->count
			};

			if (order < 0 || (!order && !arrival->count)) {
				next++;
				continue;
			}
			if (!order) {
				range.count = min_u64(range.count, (uint64_t)arrival->count);
				arrival->count -= (int64_t)range.count;
			}
			range.start.to = departure->at;
			departure->count -= (int64_t)range.count;
			report->failed |= !array_append(&ranges, range);
		}
	}
	message.kind = MESSAGE_RANGES;
	outbox_put_list(outbox, message, ranges.items, ranges.count, sizeof(*ranges.items));
	array_free(&ranges);
}

static int compare_reaches(const void *first, const void *second)
{
	const struct reach *a = first, *b = second;
	int order = compare_addresses(start_of(a->fragment), start_of(b->fragment));

	return order ? order : (a->fragment > b->fragment) - (a->fragment < b->fragment);
}

/* Takes all the reaches of one fragment, and gives their number. */
static size_t sum_fragment(const struct report *report, size_t first, struct sums *instructions)
{
	const struct reach *reaches = report->reaches.items + first;
	const struct fragment_record *fragment = reaches->fragment;
	struct sum_key at = { .first = fragment->pc, .second = fragment->mapping };
	int64_t leaving[MAX_SOURCE_INSTRUCTIONS + 1] = { 0 }, running = 0;
	size_t count = 0;

	for (; first + count < report->reaches.count && reaches[count].fragment == fragment;
	     count++) {
		leaving[reaches[count].instructions] += reaches[count].count;
		running += reaches[count].count;
	}
	for (size_t i = 0; i < fragment->count; i++) {
		running -= leaving[i];
		if (running)
			sums_add(instructions, at, running);
		at.first += report->records->lengths.items[fragment->lengths + i];
	}
	return count;
}

static void send_instructions(struct report *report, struct outbox *outbox, struct message message)
{
	ARRAY(struct counted_instruction) counted = { 0 };
	struct sums instructions = { 0 };

	array_sort(&report->reaches, compare_reaches);
	for (size_t done = 0; done < report->reaches.count;)
		done += sum_fragment(report, done, &instructions);
	for (size_t i = 0; i < instructions.values.count; i++) {
		struct sum_key at = sums_key(&instructions, i);
		int64_t count = instructions.values.items[i];

		if (count > 0)
			report->failed |= !array_append(
				&counted,
				((struct counted_instruction){
					.at = { .address = at.first, .mapping = at.second },
					.count = (uint64_t)count }));
	}
	report->failed |= instructions.failed;
	message.kind = MESSAGE_INSTRUCTIONS;
	outbox_put_list(outbox, message, counted.items, counted.count, sizeof(*counted.items));
	sums_free(&instructions);
	array_free(&counted);
}

bool count_report(struct family *family, const struct member *member)
{
	const struct message message = { .thread = member->leader };
	struct report report = { .records = &family->records };

	add_stops(&report, &member->stops);
	add_edges(&report, &member->edges);
	send_ranges(&report, &family->outbox, message);
	send_instructions(&report, &family->outbox, message);
	sums_free(&report.returns);
	array_free(&report.arrivals);
	array_free(&report.departures);
	array_free(&report.reaches);
	return !report.failed && !report.returns.failed && !member->edges.failed &&
	       !member->stops.failed;
}
