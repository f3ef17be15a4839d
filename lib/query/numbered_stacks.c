/* SPDX-License-Identifier: MIT */
#include "query/numbered_stacks.h"

#include "base/error.h"
#include "base/workers.h"
#include "query/counts/thread_ends.h"

/* A distinct entry is translated once for each batch, and packed so that many fit in a cache. */
struct translated {
	uint32_t branch : 30;
	bool is_mispredicted : 1, is_wanted : 1;
};

enum {
	UNCOUNTED = (1 << 30) - 1,
	ENTRIES_WORTH_A_THREAD = 1 << 15,
};

struct reading {
	struct pebt_query *query;
	const struct stack_reader *reader;
	uint64_t gaps;
	struct thread_ends thread_ends;

	location_list slots;
	ARRAY(struct translated) branches, distinct;
	ARRAY(struct numbered_entry) entries; /* room for a stack of each lane */

	/* What is being read. */
	const struct batch *batch;
	uint32_t event, kind;
	unsigned threads;
	struct sample_cursor lane_starts[MOST_LANES + 1];
};

/* `count` is at most KEY_GROUP_SIZE. */
static void translate_branches(struct reading *reading, const struct batch *batch, uint32_t kind,
			       size_t first, size_t count)
{
	struct branch branches[KEY_GROUP_SIZE] = { 0 };
	uint32_t numbers[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++) {
		struct batch_branch branch = batch_branch(batch, first + i);

		branches[i] = (struct branch){ .event_kind = kind,
					       .from = slot_location(&reading->slots, branch.from),
					       .to = slot_location(&reading->slots, branch.to) };
	}
	branch_table_find_group(&query_counts(reading->query)->branches, branches, count, numbers);
	for (size_t i = 0; i < count; i++)
		reading->branches.items[first + i] =
			(struct translated){ .branch = numbers[i] & UNCOUNTED,
					     .is_wanted = numbers[i] != KEY_NONE &&
							  reading->reader->wanted[numbers[i]] };
}

static bool translate_slice_of_branches(void *context, size_t part)
{
	struct reading *reading = context;
	struct index_range slice = slice_of(reading->branches.count, part, reading->threads);

	for (size_t first = slice.first; first < slice.end; first += KEY_GROUP_SIZE)
		translate_branches(reading, reading->batch, reading->kind, first,
				   min_u64(slice.end - first, KEY_GROUP_SIZE));
	return true;
}

static bool translate_slice_of_entries(void *context, size_t part)
{
	const struct reading *reading = context;
	const struct batch *batch = reading->batch;
	struct artefact_rules rules =
		artefact_rules_of(batch->stored.recording.events[reading->event]);
	struct index_range slice = slice_of(reading->distinct.count, part, reading->threads);

	for (size_t i = slice.first; i < slice.end; i++) {
		struct distinct_entry entry = batch_distinct_entry(batch, i);
		struct translated translated = reading->branches.items[entry.branch];

		translated.is_mispredicted = entry.flags & PEBT_BRANCH_MISPREDICTED;
		reading->distinct.items[entry.number] =
			batch_distinct_artefact(batch, i, rules)
				? (struct translated){ .branch = UNCOUNTED }
				: translated;
	}
	return true;
}

static bool translate(struct reading *reading, const struct batch *batch, uint32_t event)
{
	reading->batch = batch;
	reading->event = event;
	reading->kind =
		identities_event_kind(query_identities(reading->query), batch->recording, event);
	reading->threads = threads_for(query_threads(reading->query),
				       batch->summary.entries / ENTRIES_WORTH_A_THREAD);
	return reading->kind != KEY_NONE &&
	       array_resize(&reading->branches, batch_branch_count(batch)) &&
	       array_resize(&reading->distinct, batch_distinct_entry_count(batch)) &&
	       run_in_parallel(reading->threads, reading->threads, translate_slice_of_branches,
			       reading) &&
	       run_in_parallel(reading->threads, reading->threads, translate_slice_of_entries,
			       reading);
}

static bool is_wanted(const struct reading *reading, const struct batch *batch,
		      const struct sample_cursor *at)
{
	const uint32_t *numbers = batch_entry_numbers(batch);

	for (size_t entry = at->first; entry < at->end; entry++)
		if (reading->distinct.items[numbers[entry]].is_wanted)
			return true;
	return false;
}

static bool give(struct reading *reading, const struct batch *batch, const struct sample_cursor *at,
		 struct numbered_stack stack)
{
	const uint32_t *numbers = batch_entry_numbers(batch);
	struct numbered_entry *room = &reading->entries.items[(size_t)stack.lane * PEBT_MAX_LIST],
			      *to = room;
	bool needs_cycles = reading->reader->needs_cycles;

	for (size_t entry = at->first; entry < at->end; entry++) {
		struct translated translated = reading->distinct.items[numbers[entry]];

		*to++ = (struct numbered_entry){
			.branch = translated.branch == UNCOUNTED ? NO_BRANCH : translated.branch,
			.cycles = needs_cycles ? batch_entry_cycles(batch, entry) : 0,
			.is_mispredicted = translated.is_mispredicted,
			.is_wanted = translated.is_wanted
		};
	}
	stack.entries = room;
	stack.depth = at->end - at->first;
	stack.repeat = at->repeat;
	stack.weight = at->weight;
	return reading->reader->take(reading->reader->context, &stack);
}

static bool give_lane(void *context, size_t lane)
{
	struct reading *reading = context;
	size_t end = reading->lane_starts[lane + 1].next_row;

	for (struct sample_cursor at = reading->lane_starts[lane];
	     sample_cursor_next(&at, reading->batch, reading->event) && at.row < end;)
		if (is_wanted(reading, reading->batch, &at) &&
		    !give(reading, reading->batch, &at,
			  (struct numbered_stack){ .lane = (unsigned)lane }))
			return false;
	return true;
}

static bool give_stacks(struct reading *reading)
{
	size_t lanes = max_u64(reading->reader->lanes, 1);

	batch_divide_samples(reading->batch, lanes, reading->lane_starts);
	return run_in_parallel(reading->threads, lanes, give_lane, reading);
}

static bool give_in_order(struct reading *reading, const struct batch *batch, uint32_t event)
{
	struct sample_cursor at = { .repeat = 1, .weight = 1 };
	size_t sideband = 0;

	for (; at.row < batch->summary.samples; at.row++) {
		struct sample_context context = batch_context_of(batch, at.row);
		uint32_t thread, *follows;

		at.first = at.end;
		at.end += batch_depth(batch, at.row);
		if (!thread_ends_mind_gaps(&reading->thread_ends, batch, at.row, &sideband))
			return false;
		if (at.first == at.end || context.event != event)
			continue;
		thread = thread_ends_find(&reading->thread_ends, batch->recording, event,
					  context.tid);
		if (thread == KEY_NONE)
			return false;
		follows = &reading->thread_ends.ends.items[thread];
		if (batch_keeps(batch, at.row) &&
		    !give(reading, batch, &at,
			  (struct numbered_stack){ .thread = thread + 1, .follows = *follows }))
			return false;
		*follows = batch_keeps(batch, at.row);
	}
	return thread_ends_mind_gaps(&reading->thread_ends, batch, at.row, &sideband);
}

static bool has_entries(const struct batch *batch, uint32_t event)
{
	array_each (summary, &batch->chosen->events)
		if (summary->event == event)
			return summary->entries;
	return false;
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct reading *reading = context;
	const struct batch *batch = item->batch;
	bool ok = identities_locate_slots(query_identities(reading->query), batch, &reading->slots);

	if (reading->gaps != item->gaps)
		thread_ends_break(&reading->thread_ends);
	reading->gaps = item->gaps;
	for (uint32_t event = 0; ok && event < batch->stored.recording.event_count; event++) {
		const struct pebt_event *described = batch->stored.recording.events[event];
		bool is_ordered = described->branch_source == PEBT_BRANCHES_TRACE;

		if (has_entries(batch, event) && !event_is_counted(described))
			ok = translate(reading, batch, event) &&
			     (is_ordered || give_stacks(reading));
		if (is_ordered)
			ok = ok && give_in_order(reading, batch, event);
	}
	return ok ? 0 : error_no_memory(err);
}

static int begin(void *context, struct pebt_error *err)
{
	struct reading *reading = context;
	const struct stack_reader *reader = reading->reader;
	int ret = reader->begin ? reader->begin(reader->context, err) : 1;

	if (ret > 0 && (branch_table_count(&query_counts(reading->query)->branches) >= UNCOUNTED ||
			!array_reserve(&reading->entries, (size_t)MOST_LANES * PEBT_MAX_LIST)))
		return error_no_memory(err);
	return ret;
}

static void free_reading(void *context)
{
	struct reading *reading = context;

	thread_ends_free(&reading->thread_ends);
	array_free(&reading->slots);
	array_free(&reading->branches);
	array_free(&reading->distinct);
	array_free(&reading->entries);
	free(reading);
}

int query_add_stack_reader(struct pebt_query *query, const struct stack_reader *reader,
			   struct pebt_error *err)
{
	struct reading *reading = malloc(sizeof(*reading));
	const struct rereader rereader = { .begin = begin,
					   .take_chunk = take_chunk,
					   .parts = BATCH_SAMPLES | BATCH_SIDEBAND |
						    (reader->needs_cycles ? BATCH_CYCLES
									  : BATCH_STACKS),
					   .context = reading,
					   .free = free_reading };

	if (!reading)
		return error_no_memory(err);
	*reading = (struct reading){ .query = query, .reader = reader };
	return query_add_rereader(query, rereader, err);
}

int query_read_stacks(struct pebt_query *query, const struct stack_reader *reader,
		      struct pebt_error *err)
{
	int ret = query_add_stack_reader(query, reader, err);

	return ret < 0 ? ret : query_reread(query, err);
}
