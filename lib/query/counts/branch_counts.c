/* SPDX-License-Identifier: MIT */
/* Adds up the branch counts of each batch in a pass over the inputs. It needs no binaries. */
#include "query/counts/branch_counts.h"

#include "base/error.h"

/* A hundred times those of a compiler. They take 2 GB. */
enum {
	MAX_DISTINCT_BRANCHES = 12000000,
	MAX_DISTINCT_RANGES = 2 * MAX_DISTINCT_BRANCHES,
};

/* How many entries ahead a branch is prefetched, and then its range, which it leads to. */
enum {
	BRANCH_LEAD = 24,
	RANGE_LEAD = 12,
};

/* Finds `count` of a batch's branches among the totals; `count` is at most KEY_GROUP_SIZE. */
static bool number_branches(struct branch_counts *counts, const struct batch *batch,
			    const struct batch_counts *part, const struct used_branch *used,
			    size_t count, uint32_t kind)
{
	struct branch branches[KEY_GROUP_SIZE];
	uint32_t numbers[KEY_GROUP_SIZE];

	if (!count)
		return true;
	for (size_t i = 0; i < count; i++) {
		struct batch_branch branch = batch_branch(batch, used[i].number);

		branches[i] =
			(struct branch){ .event_kind = kind,
					 .from = slot_location(&part->slot_starts, branch.from),
					 .to = slot_location(&part->slot_starts, branch.to) };
	}
	if (!branch_table_number(&counts->branches, branches, count, numbers))
		return false;
	for (size_t i = 0; i < count; i++) {
		counts->branch_numbers.items[used[i].number] = numbers[i];
		if (used[i].resumes)
			counts->branches.packed.items[numbers[i]].resumes = true;
	}
	return true;
}

static ALWAYS_INLINE void load_ahead(const struct branch_counts *counts,
				     const struct counted_entry *entry)
{
	uint32_t far = counts->branch_numbers.items[entry[BRANCH_LEAD].branch];

	branch_table_prefetch(&counts->branches, far);
	if (counts->options.with_ranges)
		range_table_prefetch(&counts->ranges, far,
				     counts->branch_numbers.items[entry[RANGE_LEAD].branch]);
}

static bool add_entries(struct branch_counts *counts, const struct batch *batch,
			const struct batch_counts *part, const struct event_counts *event)
{
	const uint32_t *numbers = counts->branch_numbers.items;

	for (size_t i = 0; i < event->entries.count; i++) {
		const struct counted_entry *entry = &event->entries.items[i];

		struct range range = { .branch = numbers[entry->branch],
				       .resumes = entry->resumes,
				       .tally = counted_entry_tally(batch, entry) };
		const struct branch_tally more = { .tally = range.tally,
						   .ended = entry->ends_range && !entry->resumes
								    ? range.tally.weight
								    : 0 };
		uint32_t previous;

		if (i + BRANCH_LEAD < event->entries.count)
			load_ahead(counts, entry);
		if (!branch_table_add_to(&counts->branches, range.branch, &more))
			return false;
		if (!entry->ends_range || !counts->options.with_ranges)
			continue;
		previous = counted_entry_previous(batch, entry);
		range.start =
			slot_location(&part->slot_starts, batch_branch(batch, previous).to).offset;
		range.origin =
			counts->options.with_origins ? (numbers[previous] + 1) & INT32_MAX : 0;
		if (!range_table_add(&counts->ranges, &range, counted_entry_bins(event, entry)))
			return false;
	}
	return true;
}

void range_totals_merge(struct range_totals *sum, const struct range_totals *part)
{
	sum->count = saturating_add(sum->count, part->count);
	sum->weight = saturating_add(sum->weight, part->weight);
	for (size_t i = 0; i < RANGE_FAULT_COUNT; i++)
		sum->faults[i] = saturating_add(sum->faults[i], part->faults[i]);
}

static void merge_totals(struct kind_totals *sum, const struct event_counts *event)
{
	sum->samples += event->summary->samples;
	sum->entries += event->summary->entries;
	sum->has_periods |= event->summary->max_period > 0;
	sum->period_sum = saturating_add(sum->period_sum, event->summary->period_sum);
	range_totals_merge(&sum->ranges, &event->totals);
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
		if (!number_branches(counts, batch, part, &event->branches.items[first],
				     min_u64(event->branches.count - first, KEY_GROUP_SIZE), kind))
			return false;
	return (!counts->options.with_ranges ||
		range_table_expect(&counts->ranges, branch_table_count(&counts->branches))) &&
	       add_entries(counts, batch, part, event) &&
	       (batch->stored.recording.events[index]->branch_source != PEBT_BRANCHES_TRACE ||
		branch_trace_join(counts, batch, index));
}

static bool was_counted(const struct batch_counts *part, size_t event)
{
	for (size_t i = 0; i < part->event_count; i++)
		if (part->events.items[i].summary->event == event)
			return true;
	return false;
}

static bool merge_batch(struct branch_counts *counts, const struct scan_item *item)
{
	const struct batch *batch = item->batch;
	struct batch_counts *part = item->counts;
	bool ok = identities_locate_slots(counts->identities, batch, &part->slot_starts);
	bool takes_ips = counts->options.with_ips || counts->options.with_lone_ips;

	for (size_t slot = 0; slot < batch_slot_count(batch); slot++)
		counts->uses_attributed |=
			(batch_slot(batch, slot).flags & PEBT_MAPPING_ATTRIBUTED) != 0;
	counts->samples += batch->chosen->samples;
	counts->lost = saturating_add(counts->lost, saturating_add(batch->summary.lost_records,
								   batch->summary.lost_samples));
	for (int i = 0; i < ARTEFACT_COUNT; i++)
		counts->artefacts[i] = saturating_add(counts->artefacts[i], part->artefacts[i]);
	for (size_t i = 0; ok && i < part->event_count; i++) {
		const struct event_counts *event = &part->events.items[i];

		ok = merge_event(counts, batch, part, event) &&
		     (!event->wants_ips || !takes_ips ||
		      ip_tables_add(&counts->ips, &counts->ips, counts->identities, item,
				    (uint32_t)event->summary->event));
	}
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
	if (ok)
		range_table_renumber(&counts->ranges, &numbers);
	array_free(&numbers);
	return ok;
}

int branch_counting_take(struct branch_counts *counts, const struct inputs *inputs,
			 const struct scan_item *item, struct pebt_error *err)
{
	if (counts->gaps != item->gaps)
		thread_ends_break(&counts->thread_ends);
	counts->gaps = item->gaps;
	if (branch_table_count(&counts->branches) > MAX_DISTINCT_BRANCHES ||
	    range_table_count(&counts->ranges) > MAX_DISTINCT_RANGES)
		return error_set(err, PEBT_EINVAL,
				 "%s: with it, the inputs have over %d distinct branches or %d "
				 "ranges, which is more than "
				 "pebt counts; select a part, as with --comm or --time",
				 inputs->paths[inputs->opened - 1], MAX_DISTINCT_BRANCHES,
				 MAX_DISTINCT_RANGES);
	return merge_batch(counts, item) ? 0 : error_no_memory(err);
}

int branch_counting_finish(struct branch_counts *counts, struct pebt_error *err)
{
	range_table_finish(&counts->ranges);
	return unite_objects(counts) ? 0 : error_no_memory(err);
}

void branch_counts_free(struct branch_counts *counts)
{
	branch_table_free(&counts->branches);
	branch_table_free(&counts->ips);
	range_table_free(&counts->ranges);
	array_free(&counts->kinds);
	array_free(&counts->branch_numbers);
	thread_ends_free(&counts->thread_ends);
}
