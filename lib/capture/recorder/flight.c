/* SPDX-License-Identifier: MIT */
#include "capture/recorder/flight.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/output.h"
#include "capture/system/system_files.h"
#include "model/extent.h"

enum {
	/* Whole slices are let go, so a trace has up to one of them too much. */
	SLICES = 16,
	SHORTEST_SLICE_NS = 50 * NS_PER_MS,
	/* So long may records take to be read and put in order. */
	SETTLING_NS = 300 * NS_PER_MS,
};

/* A counter's total is that of the whole run. */
static int take_sideband(void *context, const struct sideband_draft *draft, uint64_t time,
			 struct pebt_error *err)
{
	const struct flight *flight = context;

	(void)time;
	return draft->record.type == PEBT_TOTAL && flight->is_partial
		       ? 0
		       : pebt_writer_add_sideband(flight->ingest->writer, &draft->record, err);
}

int flight_open(struct flight *flight, struct pebt_error *err)
{
	struct ingest *ingest = flight->ingest;
	struct output trial;
	int ret = output_open(&trial, flight->path, err);

	if (ret == 0 && !trial.destination)
		ret = error_set(
			err, PEBT_EINVAL,
			"%s: a flight recorder writes many traces, so it needs a file's name",
			trial.name);
	output_close(&trial);

	if (ret == 0)
		ret = writer_open_holding(&flight->writer_options, &ingest->writer, err);
	if (ret != 0)
		return ret;
	ingest->divert_sideband = take_sideband;
	ingest->context = flight;
	/* This one only holds on to files, which may be replaced long before a trace is wanted. */
	ingest->embedder = embedder_create(ingest->writer, &flight->embed_options);
	writer_defer_watching(ingest->writer);
	flight->workers = workers_create(1);
	flight->next_periodic =
		flight->options.every_ns
			? saturating_add(clock_now(CLOCK_MONOTONIC), flight->options.every_ns)
			: UINT64_MAX;
	return ingest->embedder && flight->workers ? 0 : error_no_memory(err);
}

static void let_go(struct flight *flight, uint64_t now)
{
	uint64_t wanted = (flight->due ? flight->due : now) - SETTLING_NS;
	uint64_t start = wanted - min_u64(wanted, flight->options.keep_ns);

	for (size_t i = 0; i + 1 < flight->slices.count; i++) {
		struct flight_slice *slice = &flight->slices.items[i];

		if (slice->end >= start && flight->bytes <= flight->options.memory)
			break;
		if (slice->end >= start && !flight->was_short)
			note(flight->ingest->notes,
			     "%" PRIu64 " bytes hold only the last %.1f s; --max-size allows more",
			     flight->options.memory, (double)(now - slice->end) / NS_PER_SECOND);
		flight->was_short |= slice->end >= start;
		if (!flight->is_partial &&
		    !description_omitted(&flight->ingest->description, EARLIER_WORK))
			description_omit(&flight->ingest->description, EARLIER_WORK, 1);
		flight->is_partial = true;
		flight->bytes -= held_run_size(slice->run);
		held_run_destroy(slice->run);
		slice->run = NULL;
	}
	array_filter(slice, &flight->slices, slice->run);
}

static int cut_slice(struct flight *flight, uint64_t now, struct pebt_error *err)
{
	struct flight_slice slice = { .end = now };
	int ret = writer_cut(flight->ingest->writer, &slice.run, err);

	if (ret == 0 && !array_append(&flight->slices, slice))
		ret = error_no_memory(err);
	if (ret != 0) {
		held_run_destroy(slice.run);
		return ret;
	}
	flight->bytes += held_run_size(slice.run);
	flight->next_slice = now + max_u64(flight->options.keep_ns / SLICES, SHORTEST_SLICE_NS);
	let_go(flight, now);
	return processes_forget_ended(&flight->ingest->processes) ? 0 : error_no_memory(err);
}

/* Reading the binaries is left to finish_trace(), which needs nothing that the recording changes.
 */
static int begin_trace(struct flight *flight, struct output *output, const struct notes *notes,
		       struct pebt_error *err)
{
	struct embed_options embed_options = flight->embed_options;
	struct flight_trace *trace = &flight->trace;
	int ret = writer_adopt(output, &flight->writer_options, &trace->writer, err);

	if (ret == 0)
		ret = ingest_publish(flight->ingest, err);
	if (ret != 0)
		return ret;
	output_make_private(writer_output(trace->writer));
	embed_options.notes = notes;
	trace->embedder = embedder_create(trace->writer, &embed_options);
	if (!trace->embedder || !writer_inherit(trace->writer, flight->ingest->writer))
		return error_no_memory(err);
	array_each (slice, &flight->slices)
		if (ret == 0)
			ret = writer_put_run(trace->writer, slice->run, err);
	return ret < 0 ? ret : embedder_borrow(trace->embedder, flight->ingest->embedder, err);
}

static void finish_trace(struct job *job)
{
	struct flight_trace *trace = (struct flight_trace *)job;

	if (!trace->error.code &&
	    embedder_finish(trace->embedder, &trace->embedded, &trace->error) == 0)
		pebt_writer_finish(trace->writer, &trace->error);
}

static void close_trace(struct flight_trace *trace)
{
	embedder_destroy(trace->embedder);
	pebt_writer_close(trace->writer);
	free(trace->path);
	*trace = (struct flight_trace){ 0 };
}

/* The names sort by time. NULL when memory runs out. */
static char *dated_path(const char *path)
{
	uint64_t now = clock_now(CLOCK_REALTIME);
	time_t seconds = (time_t)(now / NS_PER_SECOND);
	struct word stem = word_of(path);
	char date[64], *dated;
	struct tm parts;

	word_take_suffix(&stem, ".pebt");
	strftime(date, sizeof(date), "%Y%m%dT%H%M%S", gmtime_r(&seconds, &parts));
	return asprintf(&dated, "%.*s-%s.%03dZ.pebt", (int)stem.size, stem.text, date,
			(int)(now % NS_PER_SECOND / NS_PER_MS)) < 0
		       ? NULL
		       : dated;
}

static void start_trace(struct flight *flight, bool is_periodic)
{
	struct flight_trace *trace = &flight->trace;
	struct pebt_recording *recording = &flight->ingest->description.recording;
	uint32_t ending = recording->ending;
	struct output output;

	/* No gate may take it for a whole run. */
	recording->ending = PEBT_ENDING_LIMIT;
	*trace = (struct flight_trace){ .job.run = finish_trace,
					.path = dated_path(flight->path),
					.is_periodic = is_periodic };
	if (!trace->path)
		(void)error_no_memory(&trace->error);
	else if (output_open(&output, trace->path, &trace->error) == 0)
		begin_trace(flight, &output, NULL, &trace->error);
	recording->ending = ending;
	workers_submit(flight->workers, &trace->job);
}

/* Only what this run wrote unasked is ever removed. */
static void keep_periodic(struct flight *flight, struct flight_trace *trace)
{
	if (!array_append(&flight->periodic_paths, trace->path))
		return;
	trace->path = NULL;
	if (flight->periodic_paths.count <= flight->options.files)
		return;
	unlink(flight->periodic_paths.items[0]);
	free(flight->periodic_paths.items[0]);
	flight->periodic_paths.items[0] = NULL;
	array_filter(path, &flight->periodic_paths, *path);
}

static void collect_trace(struct flight *flight, bool wait)
{
	struct flight_trace *trace = &flight->trace;

	if (!workers_collect(flight->workers, wait))
		return;
	if (trace->error.code)
		note(flight->ingest->notes, "%s; the recording goes on", trace->error.text);
	else
		flight->show_written(trace->writer, trace->path, trace->embedded);
	if (!trace->error.code && trace->is_periodic)
		keep_periodic(flight, trace);
	close_trace(trace);
}

void flight_ask(struct flight *flight, uint64_t now)
{
	if (!flight->due)
		flight->due = now + SETTLING_NS;
	else
		flight->asked_again = now + SETTLING_NS;
}

int flight_go_on(struct flight *flight, uint64_t now, struct pebt_error *err)
{
	bool is_asked = flight->due && now >= flight->due, writes;
	int ret;

	collect_trace(flight, false);
	writes = !workers_pending(flight->workers) && (is_asked || now >= flight->next_periodic);
	ret = writes || now >= flight->next_slice ? cut_slice(flight, now, err) : 0;
	if (ret < 0 || !writes)
		return ret;
	start_trace(flight, !is_asked);
	if (is_asked)
		flight->due = flight->asked_again > now ? flight->asked_again : 0;
	else
		flight->next_periodic =
			max_u64(flight->next_periodic + flight->options.every_ns, now);
	return 0;
}

int flight_finish(struct flight *flight, struct pebt_error *err)
{
	struct flight_trace *trace = &flight->trace;
	struct output output;
	int ret;

	collect_trace(flight, true);
	ret = cut_slice(flight, clock_now(CLOCK_MONOTONIC), err);
	if (ret == 0 && flight->due) {
		start_trace(flight, false);
		collect_trace(flight, true);
	}
	if (ret == 0)
		ret = output_open_in_place(&output, flight->path, err);
	if (ret != 0)
		return ret;
	begin_trace(flight, &output, flight->ingest->notes, &trace->error);
	finish_trace(&trace->job);
	ret = trace->error.code ? error_copy(err, &trace->error) : 0;
	if (ret == 0)
		flight->show_written(trace->writer, flight->path, trace->embedded);
	close_trace(trace);
	return ret;
}

void flight_free(struct flight *flight)
{
	if (flight->workers)
		collect_trace(flight, true);
	workers_destroy(flight->workers);
	array_each (slice, &flight->slices)
		held_run_destroy(slice->run);
	array_free(&flight->slices);
	array_each (path, &flight->periodic_paths)
		free(*path);
	array_free(&flight->periodic_paths);
}
