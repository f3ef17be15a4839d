/* SPDX-License-Identifier: MIT */
#include "query/counts/branch_counting.h"

#include "base/error.h"
#include "query/counts/branch_trace.h"

/* Adds `count` of a batch's branches to the totals; `count` is at most KEY_GROUP_SIZE. */
static bool merge_branches(struct branch_counts *counts, const struct batch *batch,
			   const struct batch_counts *part, const struct numbered_tally *items,
			   size_t count, uint32_t kind)
{
	const struct branch_tally *tallies[KEY_GROUP_SIZE];
	struct branch branches[KEY_GROUP_SIZE];
	uint32_t numbers[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++) {
		struct batch_branch branch = batch_branch(batch, items[i].number);

		branches[i] = (struct branch){ .event_kind = kind,
					       .from = batch_counts_locate(part, branch.from),
					       .to = batch_counts_locate(part, branch.to) };
		tallies[i] = &items[i].branch;
	}
	if (!branch_table_add(&counts->branches, branches, tallies, count, numbers))
		return false;
	for (size_t i = 0; i < count; i++)
		counts->branch_numbers.items[items[i].number] = numbers[i];
	return true;
}

static bool merge_ips(struct branch_counts *counts, const struct batch_counts *part,
		      const struct event_counts *event, uint32_t kind)
{
	const struct slot_address *addresses = key_table_keys(&event->ip_addresses);
	struct branch_tally sums[KEY_GROUP_SIZE] = { 0 };
	const struct branch_tally *tallies[KEY_GROUP_SIZE];
	struct branch ips[KEY_GROUP_SIZE];
	uint32_t numbers[KEY_GROUP_SIZE];

	for (size_t i = 0, count = 0; i < event->ips.count; i++) {
		ips[count] = (struct branch){ .event_kind = kind,
					      .from = batch_counts_locate(part, addresses[i]) };
		sums[count].tally.count = event->ips.items[i].count;
		sums[count].tally.weight = event->ips.items[i].weight;
		tallies[count] = &sums[count];
		if (++count < KEY_GROUP_SIZE && i + 1 < event->ips.count)
			continue;
		if (!branch_table_add(&counts->ips, ips, tallies, count, numbers))
			return false;
		count = 0;
	}
	return true;
}

static void merge_totals(struct kind_totals *sum, const struct event_counts *event)
{
	sum->samples += event->summary->samples;
	sum->entries += event->summary->entries;
	sum->has_periods |= event->summary->max_period > 0;
	sum->period_sum = saturating_add(sum->period_sum, event->summary->period_sum);
	sum->ranges.count = saturating_add(sum->ranges.count, event->totals.count);
	sum->ranges.weight = saturating_add(sum->ranges.weight, event->totals.weight);
	for (int fault = 0; fault < RANGE_FAULT_COUNT; fault++)
		sum->ranges.faults[fault] =
			saturating_add(sum->ranges.faults[fault], event->totals.faults[fault]);
}

static bool merge_event(struct branch_counts *counts, const struct batch *batch,
			const struct batch_counts *part, const struct event_counts *event)
{
	uint32_t index = (uint32_t)event->summary->event,
		 kind = identities_event_kind(counts->identities, batch->recording, index);
	size_t branches = batch_branch_count(batch);

	if (kind == KEY_NONE || !array_extend(&counts->kinds, kind + 1) ||
	    !array_resize(&counts->branch_numbers, branches))
		return false;
	merge_totals(&counts->kinds.items[kind], event);
	for (size_t i = 0; i < branches; i++)
		counts->branch_numbers.items[i] = KEY_NONE;
	for (size_t first = 0; first < event->branches.count; first += KEY_GROUP_SIZE)
		if (!merge_branches(counts, batch, part, &event->branches.items[first],
				    min_u64(event->branches.count - first, KEY_GROUP_SIZE), kind))
			return false;
	if (batch->stored.recording.events[index]->branch_source == PEBT_BRANCHES_TRACE &&
	    !branch_trace_join(counts, batch, index))
		return false;
	return merge_ips(counts, part, event, kind) &&
	       range_table_add(&counts->ranges, event->ranges.items, event->ranges.count,
			       &event->bins, counts->branch_numbers.items);
}

static bool was_counted(const struct batch_counts *part, size_t event)
{
	for (size_t i = 0; i < part->event_count; i++)
		if (part->events.items[i].summary->event == event)
			return true;
	return false;
}

static bool merge_batch(struct branch_counts *counts, const struct batch *batch,
			struct batch_counts *part)
{
	bool ok = identities_locate_slots(counts->identities, batch, &part->slot_starts);

	for (size_t slot = 0; slot < batch_slot_count(batch); slot++)
		counts->uses_attributed |=
			(batch_slot(batch, slot).flags & PEBT_MAPPING_ATTRIBUTED) != 0;
	counts->samples += batch->chosen->samples;
	counts->lost = saturating_add(counts->lost, saturating_add(batch->summary.lost_records,
								   batch->summary.lost_samples));
	for (int i = 0; i < ARTEFACT_COUNT; i++)
		counts->artefacts[i] = saturating_add(counts->artefacts[i], part->artefacts[i]);
	for (size_t i = 0; ok && i < part->event_count; i++)
		ok = merge_event(counts, batch, part, &part->events.items[i]);
	for (size_t i = 0; ok && i < batch->stored.recording.event_count; i++)
		if (batch->stored.recording.events[i]->branch_source == PEBT_BRANCHES_TRACE &&
		    !was_counted(part, i))
			ok = branch_trace_join(counts, batch, (uint32_t)i);
	return ok;
}

static struct location move_to_first_object(void *identities, struct location location)
{
	if (location.object)
		location.object = identities_object(identities, location.object);
	return location;
}

static bool unite_table(struct branch_counts *counts, struct branch_table *table,
			u32_array *numbers)
{
	struct branch_table united = { 0 };
	bool ok = branch_table_regroup(table, &united, move_to_first_object, counts->identities,
				       numbers);

	branch_table_free(table);
	*table = united;
	return ok;
}

/*
 * Merges the counts of objects that are the same. Only after the pass is it known which objects
 * have no build-id, or were given one late.
 */
static bool unite_objects(struct branch_counts *counts)
{
	u32_array numbers = { 0 };
	bool ok = identities_settle(counts->identities), any_moves = false;

	for (uint32_t object = 1; ok && object <= counts->identities->catalog->objects.count;
	     object++)
		any_moves |= identities_object(counts->identities, object) != object;
	if (!ok || !any_moves)
		return ok;
	ok = unite_table(counts, &counts->ips, NULL) &&
	     unite_table(counts, &counts->branches, &numbers);
	for (size_t i = 0; ok && i < counts->ranges.ranges.count; i++) {
		struct range *range = &counts->ranges.ranges.items[i];

		range->branch = numbers.items[range->branch];
		if (range->origin)
			range->origin = (numbers.items[range->origin - 1] + 1) & INT32_MAX;
	}
	array_free(&numbers);
	return ok;
}

int branch_counting_take(struct branch_counts *counts, const struct inputs *inputs,
			 const struct scan_item *item, struct pebt_error *err)
{
	if (counts->gaps != inputs->gaps)
		thread_ends_break(&counts->thread_ends);
	counts->gaps = inputs->gaps;
	return !item->batch || merge_batch(counts, item->batch, item->counts)
		       ? 0
		       : error_no_memory(err);
}

int branch_counting_finish(struct branch_counts *counts, struct pebt_error *err)
{
	return unite_objects(counts) ? 0 : error_no_memory(err);
}

struct counting_pass {
	struct branch_counts *counts;
	const struct inputs *inputs;
};

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	const struct counting_pass *pass = context;

	return branch_counting_take(pass->counts, pass->inputs, item, err);
}

int branch_counting_run(struct branch_counts *counts, struct inputs *inputs, struct pebt_error *err)
{
	const struct pass pass = { .decoding.counting = &counts->options,
				   .take = take_chunk,
				   .context = &(struct counting_pass){ .counts = counts,
								       .inputs = inputs } };
	int ret = pass_run(inputs, &pass, err);

	return ret < 0 ? ret : branch_counting_finish(counts, err);
}
