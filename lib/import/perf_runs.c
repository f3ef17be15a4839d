/* SPDX-License-Identifier: MIT */
#include "import/perf_runs.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "decode/kernel_records.h"

enum {
	/* A run is to fill a chunk. Its bounds depend on the input alone, and so does the trace. */
	FULL_SAMPLES = 1 << 17,
	FULL_SIDEBAND = 1 << 16,
	FULL_BYTES = 1 << 27,
	/* So much is read at a time, which stays in a core's cache. */
	SLICE_BYTES = 1 << 18,
	/* And more where the samples lie apart, as those of many CPUs do. */
	SLICE_BYTES_PER_READ = 1 << 14,
	MOST_SLICE_BYTES = 1 << 22,
	LARGEST_GAP_READ = 1 << 9,
};

/* Its bytes follow it in the stream's queue, unless it is stored. */
struct sample_place {
	const struct input *input;
	uint64_t offset, time;
	uint32_t size;
	bool is_stored;
};

struct run_sideband {
	struct sideband_draft draft;
	uint64_t time;
	size_t position; /* how many of the run's samples come before it */
};

struct run {
	struct processes processes; /* as they were before it */
	ARRAY(struct sample_place) samples;
	ARRAY(struct run_sideband) sideband;
	struct buffer held; /* the samples that are not stored */
	struct arena texts;
	size_t bytes;
};

struct run_job {
	struct job job;
	struct run run;
	struct pebt_writer *writer; /* a fork, which is used again */
	struct ingest ingest;
	struct perf_stream stream;
	struct notes notes;
	struct pebt_error first_note, error;
	int result;

	sort_list by_offset;
	u32_array starts; /* in `slice`, by sample */
	struct buffer slice;
	size_t reads; /* that it took */
	struct run_job *next_spare;
};

struct perf_runs {
	struct perf_stream *stream;
	struct workers *workers;
	unsigned threads;
	bool has_several;
	struct run filling;
	struct run_job *spare;
	struct buffer stand_in;
	/* These are added in the end, so that their order does not depend on the threads. */
	struct description omissions;
	struct pebt_error first_note;
	uint64_t latest_sample_time;
};

bool perf_runs_suit(const struct perf_events *events)
{
	array_each (layout, &events->layouts)
		if (layout->defers_chains || layout->sample_type & SAMPLE_STACK_USER)
			return false;
	return events->layouts.count;
}

static int read_stored(const struct input *input, uint64_t offset, size_t size, struct buffer *to,
		       struct pebt_error *err)
{
	uint8_t *room = buffer_extend(to, size);
	int ret = room ? input_read_at(input, offset, room, size, err) : error_no_memory(err);

	return ret == 0 ? error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				    input->name)
			: ret;
}

/* Samples that are neighbours in time lie in one stretch of the file for each CPU. */
static int read_slice(struct run_job *job, const struct sample_place *samples, size_t count,
		      struct pebt_error *err)
{
	sort_list *order = &job->by_offset;
	int ret = 0;

	buffer_clear(&job->slice);
	order->count = job->reads = 0;
	if (!array_reserve(order, count) || !array_resize(&job->starts, count))
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++)
		if (samples[i].is_stored)
			order->items[order->count++] =
				(struct sort_item){ .key = (uintptr_t)samples[i].input << 40 ^
							   samples[i].offset,
						    .value = i };
	if (!sort_items(order->items, order->count))
		return error_no_memory(err);
	for (size_t next = 0; ret >= 0 && next < order->count; job->reads++) {
		const struct sample_place *first = &samples[order->items[next].value], *sample;
		uint64_t end = first->offset;

		while (next < order->count &&
		       (sample = &samples[order->items[next].value])->input == first->input &&
		       sample->offset - end <= LARGEST_GAP_READ) {
			job->starts.items[order->items[next++].value] =
				(uint32_t)(job->slice.size + sample->offset - first->offset);
			end = sample->offset + sample->size;
		}
		ret = read_stored(first->input, first->offset, end - first->offset, &job->slice,
				  err);
	}
	return ret < 0 ? ret : 0;
}

static size_t slice_end(const struct run_job *job, size_t first)
{
	size_t room = min_u64(max_u64(SLICE_BYTES, job->reads * SLICE_BYTES_PER_READ),
			      MOST_SLICE_BYTES),
	       end = first;

	for (size_t bytes = 0; end < job->run.samples.count && bytes < room; end++)
		bytes += job->run.samples.items[end].size;
	return end;
}

static int ingest_sideband_before(struct run_job *job, size_t sample, size_t *next,
				  struct pebt_error *err)
{
	const struct run_sideband *sideband = job->run.sideband.items;
	int ret = 0;

	for (; ret == 0 && *next < job->run.sideband.count && sideband[*next].position <= sample;
	     ++*next)
		ret = ingest_numbered_sideband(&job->ingest, &sideband[*next].draft,
					       sideband[*next].time, err);
	return ret;
}

static int ingest_placed(struct run_job *job, const struct sample_place *sample,
			 const uint8_t *bytes, struct pebt_error *err)
{
	const struct cursor record = cursor_over(bytes, sample->size);

	job->stream.name = sample->input->name;
	return perf_record_at(record).type == RECORD_SAMPLE
		       ? perf_stream_ingest(&job->stream, record, sample->offset, err)
		       : error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				   sample->input->name);
}

static int ingest_run(struct run_job *job, struct pebt_error *err)
{
	const struct run *run = &job->run;
	size_t sideband = 0, held = 0;
	int ret = 0;

	for (size_t first = 0, end; ret == 0 && first < run->samples.count; first = end) {
		end = slice_end(job, first);
		ret = read_slice(job, &run->samples.items[first], end - first, err);
		for (size_t i = first; ret == 0 && i < end; i++) {
			const struct sample_place *sample = &run->samples.items[i];

			ret = ingest_sideband_before(job, i, &sideband, err);
			if (ret == 0)
				ret = ingest_placed(job, sample,
						    sample->is_stored
							    ? job->slice.data +
								      job->starts.items[i - first]
							    : run->held.data + held,
						    err);
			held += sample->is_stored ? 0 : sample->size;
		}
	}
	if (ret == 0)
		ret = ingest_sideband_before(job, run->samples.count, &sideband, err);
	return ret < 0 ? ret : perf_stream_drain(&job->stream, err);
}

static void work(struct job *base)
{
	struct run_job *job = (struct run_job *)base;

	job->result = ingest_run(job, &job->error);
	if (job->result == 0)
		job->result = writer_flush(job->writer, &job->error);
}

/* The reading thread has said all else. */
static void keep_note_of_damage(void *context, const char *text)
{
	struct run_job *job = context;

	if (job->stream.bad_records && !job->first_note.code)
		error_format(&job->first_note, PEBT_ECORRUPT, "%s", text);
}

static void run_clear(struct run *run)
{
	processes_free(&run->processes);
	run->processes = (struct processes){ 0 };
	run->samples.count = run->sideband.count = run->bytes = 0;
	buffer_free(&run->held);
	arena_free(&run->texts);
}

static void run_free(struct run *run)
{
	run_clear(run);
	array_free(&run->samples);
	array_free(&run->sideband);
}

static void retire(struct perf_runs *runs, struct run_job *job)
{
	if (!runs->first_note.code)
		runs->first_note = job->first_note;
	runs->latest_sample_time =
		max_u64(runs->latest_sample_time, job->ingest.latest_sample_time);
	job->stream.events = (struct perf_events){ 0 };
	perf_stream_free(&job->stream);
	job->stream = (struct perf_stream){ 0 };
	ingest_end_fork(&job->ingest, &runs->omissions);
	run_clear(&job->run);
	job->next_spare = runs->spare;
	runs->spare = job;
}

/* Joins the runs that are done, and waits for more while over `limit` are pending. */
static int join_finished(struct perf_runs *runs, size_t limit, struct pebt_error *err)
{
	struct run_job *job;
	int ret = 0;

	while (ret == 0 && (job = (struct run_job *)workers_collect(
				    runs->workers, workers_pending(runs->workers) > limit))) {
		ret = job->result < 0 ? error_copy(err, &job->error)
				      : writer_join(runs->stream->ingest->writer, job->writer, err);
		retire(runs, job);
	}
	return ret;
}

static int prepare_job(struct perf_runs *runs, struct run_job *job, struct pebt_writer *writer,
		       struct pebt_error *err)
{
	const struct run empty = job->run;
	int ret;

	job->run = runs->filling;
	runs->filling = empty;
	job->job.run = work;
	job->notes = (struct notes){ .show = keep_note_of_damage, .context = job };
	job->ingest = ingest_fork(runs->stream->ingest, writer, &job->run.processes);
	job->ingest.notes = &job->notes;
	ret = perf_stream_init(&job->stream, runs->stream->name, &job->ingest, err);
	job->stream.events = runs->stream->events;
	return ret;
}

/* An input's only run needs no other thread. */
static int submit(struct perf_runs *runs, bool is_only, struct pebt_error *err)
{
	struct pebt_writer *whole = runs->stream->ingest->writer;
	struct run_job *job;
	int ret = join_finished(runs, runs->threads - 1, err);

	if (ret < 0)
		return ret;
	job = runs->spare ? runs->spare : calloc(1, sizeof(*job));
	if (!job)
		return error_no_memory(err);
	runs->spare = job->next_spare;
	ret = is_only ? 0 : writer_fork(whole, &job->writer, err);
	if (ret < 0) {
		runs->spare = job;
		return ret;
	}
	ret = prepare_job(runs, job, is_only ? whole : job->writer, err);
	if (ret == 0 && is_only)
		ret = ingest_run(job, err);
	if (ret < 0 || is_only) {
		retire(runs, job);
		return ret;
	}
	workers_submit(runs->workers, &job->job);
	return 0;
}

static int submit_if_full(struct perf_runs *runs, struct pebt_error *err)
{
	const struct run *run = &runs->filling;
	int ret;

	if (run->samples.count < FULL_SAMPLES && run->sideband.count < FULL_SIDEBAND &&
	    run->bytes < FULL_BYTES)
		return 0;
	runs->has_several = true;
	ret = submit(runs, false, err);
	return ret < 0 || processes_copy(&runs->filling.processes, &runs->stream->ingest->processes)
		       ? ret
		       : error_no_memory(err);
}

/* A damaged sample must not give the recording its origin. */
static bool is_sound(struct perf_runs *runs, const struct sample_place *sample, struct cursor bytes)
{
	struct perf_stream *stream = runs->stream;
	struct description scratch = description_borrow(&stream->ingest->description),
			   dropped = { 0 };
	struct buffer stored = { 0 };
	struct perf_record record;
	uint32_t event;
	bool is_whole;

	if (sample->is_stored &&
	    read_stored(sample->input, sample->offset, sample->size, &stored, NULL) > 0)
		bytes = cursor_over(stored.data, stored.size);
	record = perf_record_at(bytes);
	event = perf_record_event(&stream->events, &record);
	is_whole = event != NO_EVENT && perf_sample_decode(&stream->events, event, &record,
							   stream->draft, &scratch, NULL) == 0;
	description_take_omissions(&dropped, &scratch);
	description_free(&dropped);
	buffer_free(&stored);
	return is_whole;
}

static int take_sample(void *context, struct cursor stand_in, uint32_t cpu, struct pebt_error *err)
{
	struct perf_runs *runs = context;
	struct ingest *ingest = runs->stream->ingest;
	struct run *run = &runs->filling;
	struct sample_place sample;
	int ret;

	(void)cpu;
	memcpy(&sample, stand_in.data, sizeof(sample));
	stand_in = cursor_over(stand_in.data + sizeof(sample), stand_in.size - sizeof(sample));
	if (sample.time && !ingest->description.recording.time_origin &&
	    !is_sound(runs, &sample, stand_in))
		sample.time = 0;
	ret = ingest_expect_sample(ingest, sample.time, err);
	if (ret < 0)
		return ret;
	if (!sample.is_stored)
		buffer_put(&run->held, stand_in.data, stand_in.size);
	run->bytes += sample.size;
	return array_append(&run->samples, sample) && !run->held.failed ? submit_if_full(runs, err)
									: error_no_memory(err);
}

static int take_sideband(void *context, const struct sideband_draft *draft, uint64_t time,
			 struct pebt_error *err)
{
	struct perf_runs *runs = context;
	struct run *run = &runs->filling;
	struct run_sideband kept = { .draft.record = draft->record,
				     .time = time,
				     .position = run->samples.count };

	kept.draft.record.name = arena_string(&run->texts, draft->record.name);
	kept.draft.object.path = arena_string(&run->texts, draft->object.path);
	kept.draft.object.anchor = arena_string(&run->texts, draft->object.anchor);
	return !run->texts.failed && array_append(&run->sideband, kept) ? submit_if_full(runs, err)
									: error_no_memory(err);
}

struct perf_runs *perf_runs_create(struct perf_stream *stream)
{
	struct perf_runs *runs = calloc(1, sizeof(*runs));

	if (!runs)
		return NULL;
	runs->stream = stream;
	runs->threads = writer_threads(stream->ingest->writer);
	runs->workers = workers_create(runs->threads > 1 ? runs->threads : 0);
	if (!runs->workers) {
		free(runs);
		return NULL;
	}
	stream->ingest_foreign = take_sample;
	stream->ingest->divert_sideband = take_sideband;
	stream->context = stream->ingest->context = runs;
	return runs;
}

int perf_runs_add(struct perf_runs *runs, const struct perf_record *sample,
		  const struct input *input, uint64_t offset, bool is_stored,
		  struct pebt_error *err)
{
	const struct perf_events *events = &runs->stream->events;
	uint32_t event = perf_record_event(events, sample);
	/* Only so much of a file that still grows can be read again. */
	struct sample_place place = { .input = input,
				      .offset = offset,
				      .size = sample->size,
				      .is_stored =
					      is_stored && offset + sample->size <= input->size };

	if (event != NO_EVENT &&
	    !perf_record_time(&events->layouts.items[event], sample, &place.time))
		place.time = 0;
	if (place.is_stored)
		return perf_stream_add_stand_in(runs->stream, sample,
						cursor_over(&place, sizeof(place)), err);
	buffer_clear(&runs->stand_in);
	buffer_put(&runs->stand_in, &place, sizeof(place));
	buffer_put(&runs->stand_in, sample->bytes.data, sample->size);
	return runs->stand_in.failed
		       ? error_no_memory(err)
		       : perf_stream_add_stand_in(
				 runs->stream, sample,
				 cursor_over(runs->stand_in.data, runs->stand_in.size), err);
}

int perf_runs_pause(struct perf_runs *runs, struct pebt_error *err)
{
	return join_finished(runs, 0, err);
}

int perf_runs_finish(struct perf_runs *runs, struct pebt_error *err)
{
	struct ingest *ingest = runs->stream->ingest;
	int ret = runs->filling.samples.count || runs->filling.sideband.count
			  ? submit(runs, !runs->has_several, err)
			  : 0;

	if (ret == 0)
		ret = perf_runs_pause(runs, err);
	if (runs->first_note.code && !runs->stream->bad_records)
		note(ingest->notes, "%s", runs->first_note.text);
	ingest->latest_sample_time = runs->latest_sample_time;
	description_take_omissions(&ingest->description, &runs->omissions);
	return ret;
}

void perf_runs_destroy(struct perf_runs *runs)
{
	if (!runs)
		return;
	for (struct job *job; (job = workers_collect(runs->workers, true));)
		retire(runs, (struct run_job *)job);
	workers_destroy(runs->workers);
	while (runs->spare) {
		struct run_job *job = runs->spare;

		runs->spare = job->next_spare;
		pebt_writer_close(job->writer);
		run_free(&job->run);
		array_free(&job->by_offset);
		array_free(&job->starts);
		buffer_free(&job->slice);
		free(job);
	}
	runs->stream->ingest->divert_sideband = NULL;
	run_free(&runs->filling);
	buffer_free(&runs->stand_in);
	description_free(&runs->omissions);
	free(runs);
}
