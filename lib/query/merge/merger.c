/* SPDX-License-Identifier: MIT */
#include "query/merge/merger.h"

#include <inttypes.h>

#include "base/error.h"
#include "model/object_list.h"
#include "query/merge/part_reader.h"

/* Whether side-band goes with the samples that a selection keeps. */
static bool sideband_is_needed(const struct pebt_sideband *record,
			       const struct selection *selection, const struct merge_plan *plan,
			       const struct catalog *catalog)
{
	const struct pebt_recording *recording = catalog_recording(catalog, record->recording);
	uint64_t key = pack_pair(record->recording, (uint32_t)record->pid);
	bool has_process = key_table_find_words(&plan->pids, &key, 1) != KEY_NONE ||
			   (plan->has_samples.items[record->recording] &&
			    !plan->has_pids.items[record->recording]);
	bool has_event = !(record->has & PEBT_HAS_EVENT) ||
			 selection_passes_event(selection, recording->events[record->event]);
	bool is_in_time = selection->is_inverted || !(record->has & PEBT_HAS_TIME) ||
			  selection_passes_time(selection, recording, true, record->time);

	switch (record->type) {
	case PEBT_MAP:
		return plan->is_object_used.items[record->object] &&
		       (record->flags & PEBT_SIDEBAND_KERNEL
				? plan->has_kernel.items[record->recording]
				: has_process);
	case PEBT_LOST:
	case PEBT_LOST_SAMPLES:
	case PEBT_THROTTLE:
	case PEBT_UNTHROTTLE:
		return plan->has_samples.items[record->recording] && is_in_time;
	case PEBT_TOTAL:
		/* A total covers all of its event's samples, so it is true only if all are kept. */
		return has_event && selection_keeps_whole_events(selection);
	case PEBT_SWITCH_IN:
	case PEBT_SWITCH_OUT:
		return has_process && is_in_time;
	case PEBT_KERNEL_SYMBOL:
		return plan->has_kernel.items[record->recording];
	default:
		return has_process;
	}
}

/* Objects with one build-id keep their different paths, so that a merge loses nothing. */
static bool unite_objects(struct merger *merger)
{
	struct catalog *catalog = &merger->inputs->catalog;
	struct object_list distinct = { 0 };
	u32_array firsts = { 0 };
	bool ok = array_reset(&merger->objects, catalog->objects.count + 1);

	for (uint32_t object = 1; ok && object <= catalog->objects.count; object++) {
		const struct pebt_object *named = catalog_object(catalog, object);
		uint64_t variant =
			object_variant(named, catalog_contents(catalog, object)->file_hash,
				       merger->plan.object_recordings.items[object]);
		uint32_t row = object_list_add(&distinct, named, variant), first;

		ok = row && (row <= firsts.count || array_append(&firsts, object));
		if (!ok)
			break;
		first = merger->objects.items[object] = firsts.items[row - 1];
		merger->plan.is_object_used.items[first] |=
			merger->plan.is_object_used.items[object];
		ok = first == object || catalog_move_contents(catalog, object, first);
	}
	object_list_free(&distinct);
	array_free(&firsts);
	return ok && catalog_drop_repeats(catalog);
}

int merger_open(struct merger *merger, struct pebt_error *err)
{
	int ret = inputs_spool(merger->inputs, err);

	merger->sources = (struct part_sources){ .inputs = merger->inputs,
						 .plan = &merger->plan,
						 .objects = &merger->objects };
	if (ret == 0)
		ret = merge_plan_make(&merger->plan, merger->inputs, err);
	if (ret == 0 && !unite_objects(merger))
		ret = error_no_memory(err);
	return ret < 0 ? ret : respool_crowded_parts(&merger->sources, err);
}

static uint64_t time_of(const struct open_part *part)
{
	const struct pebt_sideband *sideband = part->reader.record.sideband;

	return max_u64(part->reader.time, sideband ? sideband->time : 0);
}

static bool is_earlier(const struct open_part *a, const struct open_part *b)
{
	uint64_t a_time = time_of(a), b_time = time_of(b);

	return a_time != b_time ? a_time < b_time : a->reader.part->rank < b->reader.part->rank;
}

static void settle(struct merger *merger, size_t at)
{
	struct open_part **heap = merger->heap.items, *moved = heap[at];

	for (; at && is_earlier(moved, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	for (size_t child; (child = 2 * at + 1) < merger->heap.count; at = child) {
		child += child + 1 < merger->heap.count && is_earlier(heap[child + 1], heap[child]);
		if (!is_earlier(heap[child], moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

static void close_part(struct open_part *part)
{
	part_reader_close(&part->reader);
	part_history_free(&part->history);
	free(part);
}

/* Restores the heap after the part at `at` has advanced, and closes the part at its end. */
static void reorder(struct merger *merger, size_t at)
{
	struct open_part *part = merger->heap.items[at];

	if (!part->reader.record.sample && !part->reader.record.sideband) {
		merger->heap.items[at] = merger->heap.items[--merger->heap.count];
		close_part(part);
	}
	if (at < merger->heap.count)
		settle(merger, at);
}

static bool is_alone(const struct merger *merger, const struct part *part)
{
	const struct part *first = merger->plan.parts.items,
			  *last = first + merger->plan.parts.count - 1;

	return (part == first || part[-1].recording != part->recording) &&
	       (part == last || part[1].recording != part->recording);
}

/* A part is opened only when the merge has reached the time of its first sample. */
static bool is_due(const struct merger *merger, const struct part *part)
{
	const struct open_part *earliest = merger->heap.count ? merger->heap.items[0] : NULL;

	if (!earliest || earliest->reader.part->recording != part->recording)
		return !earliest;
	return time_of(earliest) != part->first_time ? time_of(earliest) > part->first_time
						     : earliest->reader.part->rank > part->rank;
}

/* Small chunks, as a recorder writes them, compress much better once they are put together. */
static bool is_worth_copying(const struct merger *merger, const struct part *part)
{
	const uint64_t least_records_in_chunk = 1 << 14;

	/* An input that was imported on the way in is hardly compressed. */
	return merger->chunk_taker &&
	       !merger->inputs->copies->inputs.items[part->rank].was_imported &&
	       !merger->selection && is_alone(merger, part) &&
	       part->records / part->chunks.count >= least_records_in_chunk;
}

static int copy_part(struct merger *merger, const struct part *part, struct pebt_error *err)
{
	struct part_reader reader = { .sources = &merger->sources, .part = part };
	unsigned threads = thread_count(merger->inputs->settings.threads);
	int ret = part_reader_copy(&reader, threads > 1 ? (unsigned)min_u64(threads, 3) : 0,
				   merger->chunk_taker, err);

	part_reader_close(&reader);
	return ret;
}

static int open_part(struct merger *merger, const struct part *part, struct pebt_error *err)
{
	/* Use under half of the cores: the consumer of the records needs the rest. */
	unsigned threads = is_alone(merger, part)
				   ? (thread_count(merger->inputs->settings.threads) - 1) / 2
				   : 0;
	struct open_part *open = calloc(1, sizeof(*open));
	int ret;

	if (!open || !array_append(&merger->heap, open)) {
		free(open);
		return error_no_memory(err);
	}
	if (part != merger->plan.parts.items && part[-1].recording != part->recording)
		overlap_free(&merger->overlap);
	open->reader = (struct part_reader){ .sources = &merger->sources, .part = part };
	open->history.rank = part->rank;
	ret = part_reader_open(&open->reader, (unsigned)min_u64(threads, 3), err);
	if (ret == 0)
		reorder(merger, merger->heap.count - 1);
	return ret;
}

static int open_due_parts(struct merger *merger, struct pebt_error *err)
{
	while (merger->next_part < merger->plan.parts.count &&
	       is_due(merger, &merger->plan.parts.items[merger->next_part])) {
		const struct part *part = &merger->plan.parts.items[merger->next_part++];
		int ret =
			(is_worth_copying(merger, part) ? copy_part : open_part)(merger, part, err);

		if (ret < 0)
			return ret;
	}
	return 0;
}

/* Returns a lower bound for the times of the current recording's remaining samples. */
static uint64_t horizon_of(const struct merger *merger)
{
	const struct part *next = merger->plan.parts.items + merger->next_part;
	uint64_t horizon = UINT64_MAX;

	for (size_t i = 0; i < merger->heap.count; i++) {
		const struct part_reader *reader = &merger->heap.items[i]->reader;

		horizon = min_u64(horizon,
				  reader->time - min_u64(reader->time, reader->part->lateness));
	}
	if (merger->next_part < merger->plan.parts.count && next->recording == next[-1].recording)
		horizon = min_u64(horizon, next->first_time);
	return horizon;
}

/* Gives 1 if a part's record belongs in the merge. */
static int is_wanted(struct merger *merger, struct open_part *open, struct pebt_error *err)
{
	const struct pebt_record *record = &open->reader.record;
	int ret;

	if (record->sideband && merger->selection &&
	    !sideband_is_needed(record->sideband, merger->selection, &merger->plan,
				&merger->inputs->catalog))
		return 0;
	if (is_alone(merger, open->reader.part))
		return 1;
	if (overlap_is_crowded(&merger->overlap) &&
	    !overlap_forget(&merger->overlap, horizon_of(merger)))
		return error_no_memory(err);
	ret = overlap_is_new(&merger->overlap, &open->history, record, err);
	if (ret == -PEBT_EINVAL)
		error_add_context(err, "%s", merger->inputs->paths[open->history.rank]);
	if (ret == 0 && record->sample) {
		merger->repeated_samples++;
		merger->plan.samples.items[open->reader.part->recording].repeated++;
	}
	return ret;
}

int merger_next(struct merger *merger, struct pebt_record *record, struct pebt_error *err)
{
	int ret = 0;

	while (ret == 0) {
		struct open_part *earliest;

		if (merger->has_given &&
		    (ret = part_reader_next(&merger->heap.items[0]->reader, err)) == 0)
			reorder(merger, 0);
		if (ret == 0)
			ret = open_due_parts(merger, err);
		merger->has_given = ret == 0 && merger->heap.count;
		if (!merger->has_given)
			break;
		earliest = merger->heap.items[0];
		*record = earliest->reader.record;
		ret = is_wanted(merger, earliest, err);
	}
	if (ret == 0 && merger->repeated_samples)
		note(merger->inputs->notes,
		     "left out %" PRIu64 " samples that another input has too",
		     merger->repeated_samples);
	return ret;
}

void merger_close(struct merger *merger)
{
	while (merger->heap.count)
		close_part(merger->heap.items[--merger->heap.count]);
	array_free(&merger->heap);
	merge_plan_free(&merger->plan);
	array_free(&merger->objects);
	spool_close(&merger->sources.spool);
	overlap_free(&merger->overlap);
}
