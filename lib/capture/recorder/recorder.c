/* SPDX-License-Identifier: MIT */
#include "capture/recorder/recorder.h"

#include <inttypes.h>
#include <limits.h>
#include <pebt/error.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/input.h"
#include "base/numbers.h"
#include "base/output.h"
#include "capture/recorder/checkout.h"
#include "capture/recorder/run_extent.h"
#include "capture/system/live_objects.h"
#include "capture/system/system_files.h"
#include "format/container/framing.h"

enum {
	/* A killed recorder loses at most this much time, plus the records still being ordered. */
	FLUSH_INTERVAL_NS = 800 * NS_PER_MS,
	TAKE_INTERVAL_NS = 100 * NS_PER_MS,
};

struct run {
	struct recorder *recorder;
	struct commit commit;
	struct child child;
	struct ingest ingest;
	struct source *source;
	struct flight *flight; /* NULL if all is written as it comes */
	uint64_t start, next_flush, next_status;
	const char *limit; /* that was reached */
};

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	return stat(path, &other) == 0 && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

static bool is_trace(const char *path)
{
	struct cursor start;
	struct input input;
	bool is;

	if (input_open(&input, path, NULL) < 0)
		return false;
	is = input_peek(&input, FILE_HEADER_SIZE, &start, NULL) == 0 && looks_like_trace(start);
	input_close(&input);
	return is;
}

static int check_file(const char *path, const char *program, char *const *argv,
		      struct pebt_error *err)
{
	struct stat file;
	bool is_used;

	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
		return 0;
	is_used = is_same_file(&file, program);
	for (; *argv; argv++)
		is_used |= is_same_file(&file, *argv);
	if (is_used)
		return error_set(err, PEBT_EINVAL,
				 "%s: the command uses it, and the recording would replace it; "
				 "give -o another name",
				 path);
	if (file.st_size && !is_trace(path))
		return error_set(err, PEBT_EINVAL,
				 "%s: it is no trace, and the recording would replace it; remove "
				 "it, or give -o another name",
				 path);
	return 0;
}

/*
 * Fails if `path` or `path`.old is no trace, or is named by the command, whose file is `program`.
 */
static int output_guard_check(const char *path, const char *program, char *const *argv,
			      struct pebt_error *err)
{
	char target[PATH_MAX], earlier[PATH_MAX + sizeof(EARLIER_SUFFIX)];
	int ret;

	if (strcmp(path, "-") == 0 || !realpath(path, target))
		return 0;
	snprintf(earlier, sizeof(earlier), "%s" EARLIER_SUFFIX, target);
	ret = check_file(path, program, argv, err);
	return ret < 0 ? ret : check_file(earlier, program, argv, err);
}

/* A counter on each thread and CPU takes many descriptors. The command keeps its own limit. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int open_writer(struct run *run, struct pebt_error *err)
{
	struct recorder *recorder = run->recorder;
	struct output output;
	int ret = output_open_in_place(&output, recorder->path, err);

	if (ret == 0)
		ret = writer_adopt(&output, &recorder->writer_options, &recorder->writer, err);
	if (ret < 0)
		return ret;
	output_make_private(writer_output(recorder->writer));
	run->ingest.writer = recorder->writer;
	run->ingest.embedder = embedder_create(recorder->writer, &recorder->embed_options);
	return run->ingest.embedder ? 0 : error_no_memory(err);
}

static int open_trace(struct run *run, struct pebt_error *err)
{
	struct recorder *recorder = run->recorder;
	struct description *description = &run->ingest.description;
	size_t words = 0;
	int ret = run_extent_describe_target(recorder->sampling.target, description, err);

	if (ret == 0)
		ret = run->flight ? flight_open(run->flight, err) : open_writer(run, err);
	if (ret < 0)
		return ret;
	while (recorder->argv[words])
		words++;
	if (words)
		description_set_command(description, (const char *const *)recorder->argv, words);
	description_set_commit(description, &run->commit);
	for (size_t i = 0; i < recorder->label_count; i++)
		description_add_label(description, &description->labels, recorder->labels[i]);
	for (size_t i = 0; i < recorder->setting_count; i++)
		description_add_label(description, &description->settings, recorder->settings[i]);
	description->recording.tool = "pebt " PACKAGE_VERSION;
	description->recording.start_time = clock_now(CLOCK_REALTIME);
	run->ingest.open_mapped = live_open_mapped;
	run->ingest.hold_jit_files = live_hold_jit_files;
	return ingest_publish(&run->ingest, err);
}

/* The trace's size is known only after a flush, so flushes come sooner as --max-size nears. */
static int flush(struct run *run, uint64_t now, struct pebt_error *err)
{
	uint64_t max_size = run->recorder->max_size, interval = FLUSH_INTERVAL_NS, size;
	int ret = writer_flush(run->ingest.writer, err);

	size = writer_bytes_written(run->ingest.writer);
	if (max_size && size >= max_size)
		run->limit = "size";
	else if (max_size)
		interval = min_u64(interval,
				   saturating_multiply((now - run->start) / size,
						       min_u64((max_size - size) / 2, size)));
	run->next_flush = now + max_u64(interval, TAKE_INTERVAL_NS / 2);
	return ret < 0 ? ret : embedder_update(run->ingest.embedder, err);
}

static void show_status(struct run *run, uint64_t now)
{
	if (!run->recorder->show_status || run->flight || now < run->next_status)
		return;
	run->recorder->show_status(
		&(struct recorder_status){ .amount = writer_amount(run->ingest.writer),
					   .bytes = writer_bytes_written(run->ingest.writer),
					   .lost = run->ingest.lost + run->ingest.undelivered });
	run->next_status = now + (uint64_t)2 * TAKE_INTERVAL_NS;
}

static int go_on(struct run *run, struct pebt_error *err)
{
	struct source *source = run->source;
	uint64_t duration = run->recorder->duration_ns, now = clock_now(CLOCK_MONOTONIC);
	uint64_t end = duration ? saturating_add(run->start, duration) : UINT64_MAX;
	uint64_t wait = source->interval_ns ? source->interval_ns : TAKE_INTERVAL_NS;
	size_t watched = run->child.watched.count;
	int ret;

	child_poll(&run->child, source->fd,
		   min_u64(wait, max_u64(min_u64(end, run->next_flush), now) - now));
	ret = source->take(source, err);
	now = clock_now(CLOCK_MONOTONIC);
	/* One of several processes that ends may have crashed. */
	if (run->flight && (run->child.has_own_signal ||
			    (!run->child.ended && run->child.watched.count < watched)))
		flight_ask(run->flight, now);
	run->child.has_own_signal = false;
	if (run->child.ended)
		return ret;
	if (now >= end)
		run->limit = "time";
	else if (ret == 0 && run->flight)
		ret = flight_go_on(run->flight, now, err);
	else if (ret == 0 && now >= run->next_flush)
		ret = flush(run, now, err);
	show_status(run, now);
	return ret;
}

static void note_losses(const struct run *run)
{
	if (run->ingest.lost > description_omitted(&run->ingest.description, ESCAPED_PROCESSES))
		note(run->recorder->notes, "%" PRIu64 " records were lost%s", run->ingest.lost,
		     run->recorder->sampling.mode == MODE_SAMPLE ? "; a lower rate would avoid that"
								 : "");
	if (run->ingest.undelivered)
		note(run->recorder->notes,
		     "%" PRIu64 " samples were lost before they reached a buffer, in the hardware "
		     "or to a late timer",
		     run->ingest.undelivered);
	if (run->ingest.throttles)
		note(run->recorder->notes,
		     "the kernel throttled sampling %" PRIu64
		     " times (see kernel.perf_event_max_sample_rate)",
		     run->ingest.throttles);
}

static void describe_ending(const struct run *run, struct pebt_recording *recording)
{
	const struct child *child = &run->child;

	if (run->limit) {
		recording->ending = PEBT_ENDING_LIMIT;
	} else if (child->stop_signal) {
		recording->ending = PEBT_ENDING_INTERRUPT;
		recording->ending_code = (uint32_t)child->stop_signal;
	} else if (!child->is_stranger) {
		recording->ending =
			WIFSIGNALED(child->status) ? PEBT_ENDING_SIGNAL : PEBT_ENDING_EXIT;
		recording->ending_code =
			(uint32_t)(WIFSIGNALED(child->status) ? WTERMSIG(child->status)
							      : WEXITSTATUS(child->status));
	}
}

static int finish(struct run *run, struct pebt_error *err)
{
	struct recorder *recorder = run->recorder;
	int ret = run->source->finish(run->source, err);

	if (run->limit) {
		note(recorder->notes, "the %s limit is reached%s", run->limit,
		     *recorder->argv ? ", so the command is told to end" : "");
		child_signal(&run->child, SIGTERM);
	}
	note_losses(run);
	if (run->child.ended && run->source->tells_of_exits)
		run_extent_describe_survivors(recorder->sampling.target, &run->ingest);
	describe_ending(run, &run->ingest.description.recording);
	if (ret == 0 && run->flight)
		return flight_finish(run->flight, err);
	if (ret == 0)
		ret = ingest_publish(&run->ingest, err);
	if (ret == 0)
		ret = embedder_finish(run->ingest.embedder, &recorder->embedded, err);
	return ret < 0 ? ret : pebt_writer_finish(run->ingest.writer, err);
}

static int capture(struct run *run, struct pebt_error *err)
{
	int ret = run->source->start(run->source, err);

	if (ret == 0)
		ret = writer_flush(run->ingest.writer, err);
	if (ret < 0)
		return ret;
	run->start = clock_now(CLOCK_MONOTONIC);
	run->next_flush = run->flight
				  ? UINT64_MAX
				  : run->start + (run->recorder->max_size ? 0 : FLUSH_INTERVAL_NS);
	if (run->flight) {
		run->child.own_signal = FLIGHT_SIGNAL;
		note(run->recorder->notes,
		     "keeping the last %g s; `kill -USR2 %d` writes a trace of them",
		     (double)run->flight->options.keep_ns / NS_PER_SECOND, getpid());
	}
	child_release(&run->child);
	while (ret == 0 && !run->child.ended && !run->child.stop_signal && !run->limit)
		ret = go_on(run, err);
	if (run->recorder->show_status)
		run->recorder->show_status(NULL);
	if (ret < 0 && !run->flight)
		note(run->recorder->notes, "recording has stopped; what was written can be read");
	return ret < 0 ? ret : finish(run, err);
}

/* What can be refused is refused before the last trace is moved aside. */
static int check_request(const struct recorder *recorder, struct pebt_error *err)
{
	char program[PATH_MAX] = "";
	int ret = target_check(recorder->sampling.target, err);

	if (ret == 0 && *recorder->argv)
		ret = command_find(*recorder->argv, program, err);
	return ret < 0 ? ret : output_guard_check(recorder->path, program, recorder->argv, err);
}

/* With no command and no limit, Ctrl-C is the usual way to end a recording, and so a success. */
static bool was_interrupted(const struct run *run)
{
	const struct child *child = &run->child;

	if (child->is_stranger)
		return child->was_interrupted &&
		       (run->recorder->duration_ns || run->recorder->max_size);
	return child->was_interrupted && WIFSIGNALED(child->status) &&
	       WTERMSIG(child->status) == SIGINT;
}

/* The working directory says nothing of a process that was already running. */
static bool wants_commit(const struct recorder *recorder)
{
	return !recorder->omits_commit && *recorder->argv &&
	       target_is_command(recorder->sampling.target);
}

int recorder_run(struct recorder *recorder, struct pebt_error *err)
{
	struct run run = { .recorder = recorder, .ingest.notes = recorder->notes };
	const struct child_options options = { .output_to_stderr = strcmp(recorder->path, "-") == 0,
					       .fixes_addresses =
						       sampling_is_exact(&recorder->sampling) };
	struct flight flight = { .options = recorder->flight,
				 .path = recorder->path,
				 .writer_options = recorder->writer_options,
				 .embed_options = recorder->embed_options,
				 .ingest = &run.ingest,
				 .show_written = recorder->show_written };
	int exec_result, ret = check_request(recorder, err);

	run.flight = flight.options.keep_ns ? &flight : NULL;

	if (ret == 0 && wants_commit(recorder))
		run.commit = checkout_commit(*recorder->argv);
	if (ret == 0)
		ret = *recorder->argv
			      ? child_fork(&run.child, recorder->argv, options, err)
			      : child_watch(&run.child, recorder->sampling.target.pids, err);
	if (ret < 0)
		return ret;
	if (options.fixes_addresses && !run.child.has_fixed_addresses)
		note(recorder->notes, "address randomisation cannot be turned off here, so counts "
				      "may vary a little from run to run");
	allow_many_files();
	ret = source_choose(recorder->choice, &recorder->sampling, &run.child, &run.ingest,
			    &run.source, err);
	if (ret == 0)
		ret = open_trace(&run, err);
	if (ret == 0)
		ret = capture(&run, err);
	if (run.source)
		run.source->close(run.source);
	/* The user counted on the limit to end the command, which may never end by itself. */
	if (ret < 0 && run.start && (recorder->duration_ns || recorder->max_size))
		child_signal(&run.child, SIGTERM);
	exec_result = child_close(&run.child, ret < 0 ? NULL : err);
	if (!run.limit || !WIFSIGNALED(run.child.status) || WTERMSIG(run.child.status) != SIGTERM)
		recorder->wait_status = run.child.status;
	recorder->was_interrupted = was_interrupted(&run);
	flight_free(&flight);
	embedder_destroy(run.ingest.embedder);
	if (run.flight)
		pebt_writer_close(run.ingest.writer);
	ingest_free(&run.ingest);
	return ret < 0 ? ret : exec_result;
}
