/* SPDX-License-Identifier: MIT */
/* Adds up the branch counts of each batch in a pass over the inputs. It needs no binaries. */
#include "query/counts/branch_counts.h"

#include "base/error.h"

/* A hundred times those of a compiler. They take 2 GB. */
enum {
	MAX_DISTINCT_BRANCHES = 12000000,
	MAX_DISTINCT_RANGES = 2 * MAX_DISTINCT_BRANCHES,
};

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

	if (kind == KEY_NONE || !array_extend(&counts->kinds, kind + 1))
		return false;
	merge_totals(&counts->kinds.items[kind], event);
	return branch_counts_add(counts, batch, part, event, kind) &&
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

/* Objects may turn out to be the same, so only the offsets tell branches apart here. */
static void count_in_census(const struct scan_item *item, struct census *census)
{
	for (size_t i = 0; i < item->counts->event_count; i++) {
		array_each (used, &item->counts->events.items[i].branches) {
			struct batch_branch branch = batch_branch(item->batch, used->number);
			const uint64_t key[] = {
				slot_location(&item->counts->slot_starts, branch.from).offset,
				slot_location(&item->counts->slot_starts, branch.to).offset
			};

			census_add(census, KEY_WORDS(&key));
		}
	}
}

int branch_counting_take(struct branch_counts *counts, const struct inputs *inputs,
			 const struct scan_item *item, struct pebt_error *err)
{
	static const struct counting_options branches_alone = { 0 };

	if (counts->gaps != item->gaps)
		thread_ends_break(&counts->thread_ends);
	counts->gaps = item->gaps;
	counts->threads = inputs->settings.threads;
	if (!counts->limit.most)
		counts->limit = (struct limit){ .most = MAX_DISTINCT_BRANCHES,
						.decoding = { .counting = &branches_alone,
							      .left_out_events =
								      PEBT_IS_COST | PEBT_IS_WAIT },
						.take_chunk = count_in_census };
	if (limit_is_passed(&counts->limit, inputs, branch_table_count(&counts->branches)) ||
	    range_table_count(&counts->ranges) > MAX_DISTINCT_RANGES)
		return error_set(err, PEBT_EINVAL,
				 "%s: the inputs have over %d distinct branches or %d "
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
	array_free(&counts->range_numbers);
	thread_ends_free(&counts->thread_ends);
}
