/* SPDX-License-Identifier: MIT */
/*
 * Adds a batch's entries to the tables. All threads add to the branches and ranges that are there
 * already, which changes no table's shape. The caller's then adds the rest, in a fixed order, so
 * their numbers do not depend on the threads.
 */
#include "base/workers.h"
#include "query/counts/branch_counts.h"

enum {
	/* How many entries ahead a branch is prefetched, and then its range, which it leads to. */
	BRANCH_LEAD = 24,
	RANGE_LEAD = 12,
	BRANCHES_WORTH_A_THREAD = 1 << 12,
};

struct leftover {
	uint32_t entry;
	bool lacks_branch, lacks_range;
};

struct adding {
	struct branch_counts *counts;
	const struct batch *batch;
	const struct batch_counts *part;
	const struct event_counts *event;
	uint32_t kind;
	ARRAY(struct leftover) leftovers[PARTITION_COUNT];
};

static struct branch branch_of(const struct adding *adding, struct used_branch used)
{
	struct batch_branch branch = batch_branch(adding->batch, used.number);

	return (struct branch){ .event_kind = adding->kind,
				.from = slot_location(&adding->part->slot_starts, branch.from),
				.to = slot_location(&adding->part->slot_starts, branch.to) };
}

static bool find_branches(void *context, size_t share)
{
	const struct adding *adding = context;
	const struct used_branch *used = adding->event->branches.items;
	struct index_range slice = slice_of(adding->event->branches.count, share, PARTITION_COUNT);

	for (size_t first = slice.first; first < slice.end; first += KEY_GROUP_SIZE) {
		size_t count = min_u64(slice.end - first, KEY_GROUP_SIZE);
		struct branch branches[KEY_GROUP_SIZE];
		uint32_t numbers[KEY_GROUP_SIZE];

		for (size_t i = 0; i < count; i++)
			branches[i] = branch_of(adding, used[first + i]);
		branch_table_find_group(&adding->counts->branches, branches, count, numbers);
		for (size_t i = 0; i < count; i++)
			adding->counts->branch_numbers.items[used[first + i].number] = numbers[i];
	}
	return true;
}

static bool number_new_branches(const struct adding *adding)
{
	struct branch_table *table = &adding->counts->branches;
	uint32_t *known = adding->counts->branch_numbers.items;
	const struct used_branch *used = adding->event->branches.items;
	size_t total = adding->event->branches.count;

	for (size_t next = 0; next < total;) {
		struct branch branches[KEY_GROUP_SIZE];
		uint32_t numbers[KEY_GROUP_SIZE], in_batch[KEY_GROUP_SIZE];
		size_t count = 0;

		for (; next < total && count < KEY_GROUP_SIZE; next++) {
			if (known[used[next].number] != KEY_NONE)
				continue;
			in_batch[count] = used[next].number;
			branches[count++] = branch_of(adding, used[next]);
		}
		if (count && !branch_table_number(table, branches, count, numbers))
			return false;
		for (size_t i = 0; i < count; i++)
			known[in_batch[i]] = numbers[i];
	}
	for (size_t i = 0; i < total; i++)
		if (used[i].resumes)
			table->packed.items[known[used[i].number]].resumes = true;
	return true;
}

static ALWAYS_INLINE struct branch_tally tally_of_entry(const struct adding *adding,
							const struct counted_entry *entry)
{
	return (struct branch_tally){ .tally = counted_entry_tally(adding->batch, entry),
				      .ended = entry->ends_range && !entry->resumes
						       ? entry->usage.weight
						       : 0 };
}

static ALWAYS_INLINE struct range
range_of(const struct adding *adding, const struct counted_entry *entry, const struct tally *tally)
{
	const uint32_t *numbers = adding->counts->branch_numbers.items;
	uint32_t previous = counted_entry_previous(adding->batch, entry);

	return (struct range){ .start = slot_location(&adding->part->slot_starts,
						      batch_branch(adding->batch, previous).to)
						.offset,
			       .branch = numbers[entry->branch],
			       .origin = adding->counts->options.with_origins
						 ? (numbers[previous] + 1) & INT32_MAX
						 : 0,
			       .resumes = entry->resumes,
			       .tally = *tally };
}

static ALWAYS_INLINE void load_ahead(const struct adding *adding, const struct counted_entry *entry)
{
	const struct branch_counts *counts = adding->counts;

	uint32_t far = counts->branch_numbers.items[entry[BRANCH_LEAD].branch];

	counted_entry_prefetch(adding->batch, &entry[BRANCH_LEAD], &entry[RANGE_LEAD]);

	branch_table_prefetch(&counts->branches, far);
	if (counts->options.with_ranges)
		range_table_prefetch(&counts->ranges, far,
				     counts->branch_numbers.items[entry[RANGE_LEAD].branch]);
}

static bool add_to_known(void *context, size_t partition)
{
	struct adding *adding = context;
	struct branch_counts *counts = adding->counts;
	const struct counted_entry *entries = adding->event->entries[partition].items;
	size_t count = adding->event->entries[partition].count;
	uint32_t *range_numbers = counts->range_numbers.items;

	for (uint32_t i = 0; i < count; i++) {
		const struct branch_tally more = tally_of_entry(adding, &entries[i]);
		struct leftover left = { .entry = i };

		if (i + BRANCH_LEAD < count)
			load_ahead(adding, &entries[i]);
		left.lacks_branch = !branch_table_add_in_place(
			&counts->branches, counts->branch_numbers.items[entries[i].branch], &more);
		if (entries[i].ends_range && counts->options.with_ranges) {
			const struct range range = range_of(adding, &entries[i], &more.tally);
			uint32_t number = range_table_add_in_place(&counts->ranges, &range);

			left.lacks_range = number == KEY_NONE;
			if (adding->event->bins.size)
				range_numbers[entries[i].index] = number;
		}
		if (UNLIKELY(left.lacks_branch || left.lacks_range) &&
		    !array_append(&adding->leftovers[partition], left))
			return false;
	}
	return true;
}

static bool add_leftovers(const struct adding *adding, size_t partition)
{
	struct branch_counts *counts = adding->counts;

	array_each (left, &adding->leftovers[partition]) {
		const struct counted_entry *entry =
			&adding->event->entries[partition].items[left->entry];
		const struct branch_tally more = tally_of_entry(adding, entry);
		struct range range;
		uint32_t number;

		if (left->lacks_branch &&
		    !branch_table_add_to(&counts->branches,
					 counts->branch_numbers.items[entry->branch], &more))
			return false;
		if (!left->lacks_range)
			continue;
		range = range_of(adding, entry, &more.tally);
		number = range_table_add(&counts->ranges, &range);
		if (number == KEY_NONE)
			return false;
		if (adding->event->bins.size)
			counts->range_numbers.items[entry->index] = number;
	}
	return true;
}

static bool add_bins(const struct adding *adding)
{
	const struct event_counts *event = adding->event;
	struct branch_counts *counts = adding->counts;

	for (size_t i = 0, start = 0; i < counts->range_numbers.count;
	     start = event->bin_ends.items[i++])
		if (counts->range_numbers.items[i] != KEY_NONE &&
		    !histograms_add(&counts->ranges.cycles, counts->range_numbers.items[i],
				    event->bins.data + start, event->bin_ends.items[i] - start))
			return false;
	return true;
}

static bool reset_numbers(u32_array *numbers, size_t count)
{
	if (!array_resize(numbers, count))
		return false;
	memset(numbers->items, UINT8_MAX, count * sizeof(*numbers->items));
	return true;
}

bool branch_counts_add(struct branch_counts *counts, const struct batch *batch,
		       const struct batch_counts *part, const struct event_counts *event,
		       uint32_t kind)
{
	struct adding adding = {
		.counts = counts, .batch = batch, .part = part, .event = event, .kind = kind
	};
	unsigned threads =
		threads_for(counts->threads, event->branches.count / BRANCHES_WORTH_A_THREAD);
	bool ok = reset_numbers(&counts->branch_numbers, batch_branch_count(batch)) &&
		  reset_numbers(&counts->range_numbers,
				event->bins.size ? event->bin_ends.count : 0) &&
		  run_in_parallel(threads, PARTITION_COUNT, find_branches, &adding) &&
		  number_new_branches(&adding) &&
		  (!counts->options.with_ranges ||
		   range_table_expect(&counts->ranges, branch_table_count(&counts->branches))) &&
		  run_in_parallel(threads, PARTITION_COUNT, add_to_known, &adding);

	for (size_t i = 0; i < PARTITION_COUNT; i++) {
		ok = ok && add_leftovers(&adding, i);
		array_free(&adding.leftovers[i]);
	}
	return ok && add_bins(&adding);
}
