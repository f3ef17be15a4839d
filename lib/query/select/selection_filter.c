/* SPDX-License-Identifier: MIT */
/* Applies a selection to chunks: by their summaries if that settles it, else sample by sample. */
#include "query/select/selection.h"

#include "base/error.h"
#include "model/events.h"
#include "model/stored_hash.h"

static bool has_recording(const struct selection *selection, const uint8_t *id)
{
	uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];

	memcpy(key, id, sizeof(key));
	return !selection->criteria[SELECT_RECORDING].items.count ||
	       key_table_find(&selection->recordings, &key) != KEY_NONE;
}

static bool wants_recording(const void *context, const uint8_t *id)
{
	const struct selection *selection = context;

	return selection->is_inverted || has_recording(selection, id);
}

static bool may_pass_any(const struct criterion *criterion, const u64_array *values)
{
	for (size_t i = 0; i < values->count; i++)
		if (criterion_passes(criterion, true, values->items[i]))
			return true;
	return !criterion->has_wanted;
}

static bool may_keep(const void *context, const struct summary *summary,
		     const struct pebt_recording *recording)
{
	const struct selection *selection = context;
	const struct criterion *time = &selection->criteria[SELECT_TIME];
	uint64_t origin = recording->time_origin;
	bool has_event = false;

	/* Never skip a chunk of a branch-by-branch trace: the gaps in it must be marked. */
	for (size_t i = 0; i < summary->events.count; i++) {
		uint64_t event = summary->events.items[i].event;

		if (event >= recording->event_count ||
		    recording->events[event]->branch_source == PEBT_BRANCHES_TRACE)
			return true;
		has_event |= selection_passes_event(selection, recording->events[event]);
	}
	return selection->is_inverted ||
	       (has_event && may_pass_any(&selection->criteria[SELECT_PID], &summary->pids) &&
		may_pass_any(&selection->criteria[SELECT_CPU], &summary->cpus) &&
		criterion_on_range(time, summary->first_time - min_u64(summary->first_time, origin),
				   summary->last_time - min_u64(summary->last_time, origin)) &
			VERDICT_WANTED);
}

static bool passes_context(const struct selection *selection, const struct batch *batch,
			   struct sample_context context)
{
	const struct criterion *criteria = selection->criteria;

	return criterion_passes(&criteria[SELECT_PID], context.has & PEBT_HAS_THREAD,
				context.pid) &&
	       criterion_passes(&criteria[SELECT_TID], context.has & PEBT_HAS_THREAD,
				context.tid) &&
	       criterion_passes(&criteria[SELECT_CPU], context.has & PEBT_HAS_CPU, context.cpu) &&
	       criterion_on_names(&criteria[SELECT_COMM], &context.comm, 1) == VERDICT_WANTED &&
	       selection_passes_event(selection, batch->stored.recording.events[context.event]) &&
	       has_recording(selection, batch->summary.recording_id);
}

static bool passes_fields(const struct selection *selection, const struct batch *batch, size_t row)
{
	const struct criterion *criteria = selection->criteria;
	uint32_t has = batch_context_of(batch, row).has;

	return (!criteria[SELECT_TIME].items.count ||
		selection_passes_time(selection, &batch->stored.recording, has & PEBT_HAS_TIME,
				      batch_time(batch, row))) &&
	       criterion_passes(&criteria[SELECT_LATENCY], has & PEBT_HAS_LATENCY,
				batch_latency(batch, row)) &&
	       criterion_passes(&criteria[SELECT_PRIVILEGE], true, batch_privilege(batch, row));
}

/* Sets `batch->kept` by the criteria that need no addresses. Returns 1 if any sample is kept. */
static int judge_fields(const struct selection *selection, struct batch *batch,
			struct pebt_error *err)
{
	ARRAY(bool) contexts = { 0 };
	bool keeps_any = false;
	int ret = batch_decode(
		batch,
		BATCH_SAMPLES |
			(selection->criteria[SELECT_LATENCY].items.count ? BATCH_LATENCIES : 0U) |
			(selection->criteria[SELECT_PRIVILEGE].items.count ? BATCH_PRIVILEGES : 0U),
		err);

	if (ret != 0)
		return ret;
	if (!array_resize(&batch->kept, batch->summary.samples) ||
	    !array_resize(&contexts, batch_context_count(batch)))
		return error_no_memory(err);
	for (size_t row = 0; row < contexts.count; row++)
		contexts.items[row] =
			passes_context(selection, batch, batch_context_numbered(batch, row));
	for (size_t row = 0; row < batch->kept.count; row++) {
		batch->kept.items[row] = contexts.items[batch_context_number(batch, row)] &&
					 passes_fields(selection, batch, row);
		keeps_any |= batch->kept.items[row];
	}
	array_free(&contexts);
	return keeps_any;
}

/* A sample is in its region and in all those around it, so a verdict on any of them counts. */
static int judge_regions(const struct selection *selection, struct batch *batch,
			 struct pebt_error *err)
{
	const struct pebt_recording *recording = &batch->stored.recording;
	ARRAY(unsigned) verdicts = { 0 };
	int ret = batch_decode(batch, BATCH_REGIONS, err);

	if (ret < 0)
		return ret;
	if (!array_resize(&verdicts, (size_t)recording->region_count + 1))
		return error_no_memory(err);
	verdicts.items[0] = criterion_on_nothing(&selection->criteria[SELECT_REGION]);
	for (uint32_t number = 1; number < verdicts.count; number++)
		verdicts.items[number] =
			verdicts.items[region_parent(recording, number)] |
			selection_on_region(selection, region_numbered(recording, number));
	for (size_t row = 0; row < batch->kept.count; row++)
		batch->kept.items[row] &=
			verdicts.items[batch_region(batch, row)] == VERDICT_WANTED;
	array_free(&verdicts);
	return 1;
}

/*
 * Applies --one-in. Each event is counted separately, from a phase that differs by chunk, so that
 * no sample is favoured.
 */
static bool thin(struct batch *batch, uint64_t one_in)
{
	uint64_t phase =
		stored_hash(0, batch->encoded_summary.data, batch->encoded_summary.size) % one_in;
	u64_array seen = { 0 };

	if (!array_reset(&seen, batch->stored.recording.event_count))
		return false;
	for (size_t row = 0; row < batch->kept.count; row++) {
		uint64_t *count = &seen.items[batch_context_of(batch, row).event];

		if (!batch->kept.items[row])
			continue;
		batch->kept.items[row] = *count == phase;
		*count = *count + 1 == one_in ? 0 : *count + 1;
	}
	batch->period_scale = one_in;
	array_free(&seen);
	return true;
}

static int check_counts(const struct selection *selection, const struct pebt_recording *recording,
			struct pebt_error *err)
{
	if (recording_has_counts(recording) && selection->one_in > 1)
		return error_set(err, PEBT_EINVAL,
				 "exact counts are no samples, so --one-in cannot thin them");
	if (selection->criteria[SELECT_TID].items.count && !recording_has_threads(recording))
		return error_set(
			err, PEBT_EINVAL,
			"its exact counts are of whole processes; use --pid, or record it again");
	return 0;
}

static int narrow(const void *context, struct batch *batch, uint32_t trace, struct pebt_error *err)
{
	const struct selection *selection = context;
	int ret = check_counts(selection, &batch->stored.recording, err);

	if (ret == 0)
		ret = judge_fields(selection, batch, err);
	if (ret > 0 && selection->criteria[SELECT_REGION].items.count)
		ret = judge_regions(selection, batch, err);
	if (ret > 0 && selection_names_callers(selection))
		ret = judge_chains(selection, batch, trace, err);
	if (ret > 0 && selection_looks_at_stacks(selection))
		ret = judge_stacks(selection, batch, trace, err);
	if (ret < 0)
		return ret;
	for (size_t row = 0; selection->is_inverted && row < batch->kept.count; row++)
		batch->kept.items[row] = !batch->kept.items[row];
	if (selection->one_in > 1 && !thin(batch, selection->one_in))
		return error_no_memory(err);
	return batch_narrow(batch, err);
}

struct scan_filter selection_filter(const struct selection *selection)
{
	return (struct scan_filter){ .wants_recording = wants_recording,
				     .may_keep = may_keep,
				     .narrow = narrow,
				     .context = selection };
}
