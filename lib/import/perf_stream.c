/* SPDX-License-Identifier: MIT */
#include "import/perf_stream.h"

#include <inttypes.h>

#include "base/error.h"
#include "decode/kernel_records.h"
#include "model/mappings.h"
#include "symbols/unwind/unwind.h"

/* If no rounds say which records are in order, at most this much is kept waiting. */
enum {
	MAX_WAITING_BYTES = 64 << 20,
	OVERFLOW_RELEASE_BYTES = 16 << 20,
};

enum {
	MAX_SAMPLES_AWAITING_CHAINS = 4096
};

/* Marks a foreign record's origin, which has the CPU in its low half in place of a file offset. */
#define FOREIGN (UINT64_C(1) << 63)

int perf_stream_init(struct perf_stream *stream, const char *name, struct ingest *ingest,
		     struct pebt_error *err)
{
	*stream = (struct perf_stream){
		.name = name,
		.ingest = ingest,
		.features = { .description = &ingest->description, .events = &stream->events },
		.draft = malloc(sizeof(*stream->draft)),
	};
	return stream->draft ? 0 : error_no_memory(err);
}

static int skip_bad_record(struct perf_stream *stream, uint64_t offset, const char *problem)
{
	if (!stream->bad_records++)
		note(stream->ingest->notes,
		     "%s: offset 0x%" PRIx64 ": a damaged record is skipped: %s", stream->name,
		     offset, problem);
	description_lose(&stream->ingest->description, "damaged records");
	return 0;
}

static int ingest_totals(struct perf_stream *stream, struct sideband_draft *total,
			 struct pebt_error *err)
{
	const struct pebt_sample *values = &stream->draft->sample;
	int ret = 0;

	total->record.time_enabled = values->time_enabled;
	total->record.time_running = values->time_running;
	for (size_t i = 0; i < values->counter_count && ret == 0; i++) {
		total->record.event = (uint32_t)values->counters[i].event;
		total->record.count = values->counters[i].value;
		ret = ingest_sideband(stream->ingest, total, err);
	}
	return ret;
}

int perf_stream_add_loss_total(struct perf_stream *stream, uint32_t event, uint64_t count,
			       struct pebt_error *err)
{
	uint64_t reported = min_u64(count, stream->ring_losses);
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_LOST);

	stream->ring_losses -= reported;
	record->has = PEBT_HAS_EVENT;
	record->event = event;
	record->count = count - reported;
	return record->count ? ingest_sideband(stream->ingest, &draft, err) : 0;
}

static int ingest_other(struct perf_stream *stream, struct sideband_draft *draft, uint32_t event,
			struct pebt_error *err)
{
	const struct pebt_sideband *record = &draft->record;
	bool changes_mappings =
		record->type == PEBT_MAP || record->type == PEBT_EXEC || record->type == PEBT_FORK;
	int ret = stream->see_sideband ? stream->see_sideband(stream->watcher, record, err) : 0;

	if (ret)
		return ret < 0 ? ret : 0;
	if (record->type == PEBT_TOTAL)
		return ingest_totals(stream, draft, err);
	/*
	 * perf ends a recording with each event's lost total, in a record of this type with no
	 * time.
	 */
	if (record->type == PEBT_LOST_SAMPLES && !record->time && event != NO_EVENT &&
	    stream->events.layouts.items[event].read_format & READ_LOST)
		return perf_stream_add_loss_total(stream, event, record->count, err);
	if (record->type == PEBT_LOST)
		stream->ring_losses = saturating_add(stream->ring_losses, record->count);
	if (record->type == PEBT_MAP && !draft->object.build_id.size)
		draft->object.build_id = perf_features_mapped_build_id(
			&stream->features, draft->object.path, record->start);
	if (changes_mappings && record->time && record->time < stream->ingest->latest_sample_time)
		stream->late_changes++;
	return ingest_sideband(stream->ingest, draft, err);
}

/* The kernel does not say when it stops at its limit. */
static void mark_if_cut(struct sample_draft *draft, uint32_t limit)
{
	uint32_t addresses = 0;

	for (size_t i = 0; draft->sample.frame_count >= limit && i < draft->sample.frame_count; i++)
		addresses += draft->frames[i].address < FIRST_CONTEXT_MARKER;
	if (addresses == limit && draft->sample.frame_count < PEBT_MAX_LIST)
		draft->frames[draft->sample.frame_count++].address = PEBT_CHAIN_CUT;
}

/* Leaves a user stack in the draft only if it is to be unwound. */
static void prepare_chain(struct perf_stream *stream)
{
	struct description *description = &stream->ingest->description;
	struct sample_draft *draft = stream->draft;
	bool has_stack = draft->user_stack.size;

	if (!unwind_is_possible(draft) || !unwind_supports(description->cpu.architecture)) {
		draft->user_stack = (struct pebt_bytes){ 0 };
		mark_if_cut(draft, stream->events.layouts.items[draft->sample.event].max_stack);
	}
	if (has_stack && !stream->ingest->expects_stacks)
		description_omit(description,
				 draft->user_stack.data
					 ? "user stacks and registers, other than as call chains"
					 : "user stacks",
				 1);
	if (stream->ingest->expects_stacks && !draft->user_stack.data)
		draft->sample.user_registers.abi = draft->sample.user_registers.mask = 0;
}

static int ingest_draft(struct perf_stream *stream, struct pebt_error *err)
{
	const struct pebt_sample *sample = &stream->draft->sample;

	if (sample->frame_count || stream->draft->user_stack.data)
		prepare_chain(stream);

	if (!array_extend(&stream->tallies, sample->event + 1))
		return error_no_memory(err);
	stream->tallies.items[sample->event].samples++;
	stream->tallies.items[sample->event].branches += sample->branch_count;
	return ingest_sample(stream->ingest, stream->draft, err);
}

static int ingest_without_chains(struct perf_stream *stream, size_t keep, struct pebt_error *err)
{
	int ret = 0;

	while (stream->waiting.count > keep && ret == 0) {
		perf_deferred_take(&stream->waiting, 0, NULL, stream->draft);
		description_omit(&stream->ingest->description, MISSING_USER_CHAINS, 1);
		ret = ingest_draft(stream, err);
	}
	return ret;
}

static int await_chain(struct perf_stream *stream, struct pebt_error *err)
{
	return perf_deferred_hold(&stream->waiting, stream->draft)
		       ? ingest_without_chains(stream, MAX_SAMPLES_AWAITING_CHAINS, err)
		       : error_no_memory(err);
}

static int ingest_chain(struct perf_stream *stream, struct cursor *bytes, uint64_t offset,
			struct pebt_error *err)
{
	struct deferred_chain chain = perf_deferred_decode(bytes);
	struct pebt_error problem;
	size_t next = 0;
	int ret = 0;

	if (cursor_check(bytes, &problem) < 0)
		return skip_bad_record(stream, offset, problem.text);
	while (ret == 0 && (next = perf_deferred_find(&stream->waiting, next, &chain)) <
				   stream->waiting.count) {
		perf_deferred_take(&stream->waiting, next, &chain, stream->draft);
		ret = ingest_draft(stream, err);
	}
	return ret;
}

int perf_stream_ingest(struct perf_stream *stream, struct cursor bytes, uint64_t offset,
		       struct pebt_error *err)
{
	struct perf_record record = perf_record_at(bytes);
	uint32_t event = perf_record_event(&stream->events, &record);
	struct sideband_draft draft;
	struct pebt_error problem;

	if (record.type == RECORD_CALLCHAIN_DEFERRED)
		return ingest_chain(stream, &record.bytes, offset, err);
	if (event == NO_EVENT && (record.type == RECORD_SAMPLE || record.type == RECORD_READ))
		return skip_bad_record(stream, offset, "its id belongs to no event");
	if (record.type == RECORD_SAMPLE) {
		if (perf_sample_decode(&stream->events, event, &record, stream->draft,
				       &stream->ingest->description, &problem) < 0)
			return skip_bad_record(stream, offset, problem.text);
		return perf_deferred_is_awaited(&stream->draft->sample) ? await_chain(stream, err)
									: ingest_draft(stream, err);
	}
	if (perf_sideband_decode(&stream->events, event, &record, &draft, NULL) == 0 &&
	    record.type == RECORD_READ) {
		sample_draft_start(stream->draft);
		perf_counters_decode(&stream->events, event, &record.bytes, stream->draft);
	}
	if (cursor_check(&record.bytes, &problem) < 0)
		return skip_bad_record(stream, offset, problem.text);
	return ingest_other(stream, &draft, event, err);
}

/* Ingests records up to a time, but no more than it takes to leave `keep` bytes waiting. */
static int release(struct perf_stream *stream, uint64_t limit, size_t keep, struct pebt_error *err)
{
	while (order_queue_size(&stream->queue) > keep) {
		const struct queued_record *record;
		int ret = order_queue_take(&stream->queue, limit, &record);

		if (ret <= 0)
			return ret < 0 ? error_no_memory(err) : 0;
		if (record->origin & FOREIGN)
			ret = stream->ingest_foreign(stream->context,
						     cursor_over(record->bytes, record->size),
						     (uint32_t)record->origin, err);
		else
			ret = perf_stream_ingest(stream, cursor_over(record->bytes, record->size),
						 record->origin, err);
		if (ret < 0)
			return ret;
	}
	return 0;
}

/* A record with no time of its own stays behind those that came before it. */
static uint64_t place_in_time(struct perf_stream *stream, const struct perf_record *record)
{
	uint32_t event = perf_record_event(&stream->events, record);
	uint64_t time;

	if (!perf_record_time(&stream->events.layouts.items[event == NO_EVENT ? 0 : event], record,
			      &time) ||
	    time == UINT64_MAX || (!time && record->type == RECORD_LOST_SAMPLES))
		return stream->newest_time;
	stream->last_time = time;
	stream->newest_time = max_u64(stream->newest_time, time);
	return time;
}

static int enqueue(struct perf_stream *stream, uint64_t time, struct cursor record, uint64_t origin,
		   struct pebt_error *err)
{
	if (!order_queue_add(&stream->queue, time, record.data, record.size, origin))
		return error_no_memory(err);
	if (order_queue_size(&stream->queue) <= MAX_WAITING_BYTES)
		return 0;
	return release(stream, UINT64_MAX, MAX_WAITING_BYTES - OVERFLOW_RELEASE_BYTES, err);
}

int perf_stream_add_foreign(struct perf_stream *stream, struct cursor record, uint32_t cpu,
			    uint64_t time, struct pebt_error *err)
{
	stream->newest_time = max_u64(stream->newest_time, time);
	return enqueue(stream, time ? time : stream->newest_time, record, FOREIGN | cpu, err);
}

int perf_stream_add_stand_in(struct perf_stream *stream, const struct perf_record *record,
			     struct cursor stand_in, struct pebt_error *err)
{
	return enqueue(stream, place_in_time(stream, record), stand_in, FOREIGN, err);
}

int perf_stream_add(struct perf_stream *stream, const struct perf_record *record, uint64_t offset,
		    struct pebt_error *err)
{
	if (record->type != RECORD_SAMPLE && record->type != RECORD_CALLCHAIN_DEFERRED &&
	    !perf_sideband_is_kept(record->type)) {
		perf_record_omit(record->type, &stream->ingest->description);
		return 0;
	}
	if (!stream->events.layouts.count)
		return skip_bad_record(stream, offset, "no event was described before it");
	return enqueue(stream, place_in_time(stream, record), record->bytes, offset, err);
}

int perf_stream_end_round(struct perf_stream *stream, struct pebt_error *err)
{
	uint64_t limit = stream->round_limit;

	stream->round_limit = stream->newest_time;
	return limit ? release(stream, limit, 0, err) : 0;
}

int perf_stream_drain(struct perf_stream *stream, struct pebt_error *err)
{
	int ret = release(stream, UINT64_MAX, 0, err);

	if (ret == 0)
		ret = ingest_without_chains(stream, 0, err);
	if (stream->late_changes)
		note(stream->ingest->notes,
		     "%s: %" PRIu64 " mapping, fork or exec records came after later samples, "
		     "whose addresses may be left unresolved or wrong",
		     stream->name, stream->late_changes);
	stream->late_changes = 0;
	chain_gaps_note(&stream->ingest->chain_gaps, stream->ingest->writer, stream->ingest->notes);
	return ret;
}

void perf_stream_free(struct perf_stream *stream)
{
	perf_features_free(&stream->features);
	perf_events_free(&stream->events);
	order_queue_free(&stream->queue);
	perf_deferred_free(&stream->waiting);
	array_free(&stream->tallies);
	free(stream->draft);
}
