/* SPDX-License-Identifier: MIT */
/* One check of the self-test: it records a known loop, and judges the trace. */
#include "capture/selftest/selftest.h"

#include <inttypes.h>
#include <pebt/reader.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/recorder/recorder.h"
#include "model/events.h"
#include "model/extent.h"

enum {
	FREQUENCY = 1000,
	TIME_LIMIT_SECONDS = 120, /* so that a loop which is caught somewhere ends */
};

struct attempt {
	const struct check *check;
	const struct check_setting *setting;
	struct recorder recorder;
	const char *last_note; /* of the recording itself, which may hold the cause of a fault */
};

static void keep_note(void *context, const char *text)
{
	struct attempt *attempt = context;

	if (attempt->recorder.writer)
		attempt->last_note = arena_string(attempt->setting->arena, text);
}

static int record_program(struct attempt *attempt, int program, const event_specs *events,
			  struct pebt_error *err)
{
	const struct check *check = attempt->check;
	const struct notes notes = { .show = keep_note, .context = attempt };
	char path[sizeof("/proc/self/fd/2147483647")];
	char *const argv[] = { path, NULL };
	int ret;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", program);
	attempt->recorder = (struct recorder){
		.argv = argv,
		.choice = attempt->setting->source,
		.sampling = { .pmus = attempt->setting->pmus,
			      .events = events->items,
			      .event_count = events->count,
			      .period = check->period,
			      .frequency = check->period ? 0 : FREQUENCY,
			      .branch_filter = check->needs_branches ? BRANCH_FILTER_ANY : 0,
			      .needs_branches = check->needs_branches,
			      .needs_event = true,
			      .memory = check->needs_data },
		.duration_ns = (uint64_t)TIME_LIMIT_SECONDS * NS_PER_SECOND,
		.path = attempt->setting->trace_path,
		.writer_options.size = sizeof(struct pebt_writer_options),
		.embed_options.level = EMBED_NONE,
		.notes = &notes,
	};
	ret = recorder_run(&attempt->recorder, err);
	attempt->recorder.argv = NULL;
	attempt->recorder.notes = NULL;
	return ret;
}

static int record(struct attempt *attempt, struct pebt_error *err)
{
	const char *event = attempt->check->event;
	event_specs events = { 0 };
	int program = loop_program_create(attempt->check->loop, err), ret = program;

	if (ret >= 0 && event)
		ret = event_specs_parse(&events, event, err);
	if (ret >= 0)
		ret = record_program(attempt, program, &events, err);
	if (program >= 0)
		close(program);
	array_free(&events);
	return ret;
}

static int score_samples(const struct check *check, struct pebt_reader *reader, struct score *score,
			 struct pebt_error *err)
{
	const struct pebt_record *record;
	int ret;

	while ((ret = pebt_reader_next(reader, &record, err)) > 0)
		if (record->sample)
			check->judge(record->sample, &loop_places[check->loop], score);
	return ret;
}

static unsigned highest_precision(const struct pebt_recording *recording)
{
	uint64_t precision = 0;

	for (size_t i = 0; i < recording->event_count; i++)
		precision = max_u64(precision, recording->events[i]->precision);
	return (unsigned)precision;
}

static struct check_result conclude(const struct attempt *attempt,
				    const struct pebt_recording *recording, struct score score)
{
	const struct check *check = attempt->check;
	struct check_result result = { .verdict = CHECK_WRONG };
	struct arena *arena = attempt->setting->arena;

	if (recording->ending != PEBT_ENDING_EXIT || recording->ending_code) {
		result.detail =
			arena_printf(arena, "the loop ended when %s", ending_text(recording).text);
	} else if (highest_precision(recording) < check->least_precision) {
		result.verdict = CHECK_UNAVAILABLE;
		result.detail = arena_printf(arena, "this CPU has a precision of only %u",
					     highest_precision(recording));
	} else {
		bool has_cause = !score_passes(score) && attempt->last_note;

		result.verdict = score_passes(score) ? CHECK_PASSED : CHECK_WRONG;
		result.detail =
			arena_printf(arena, "%" PRIu64 " of %" PRIu64 " %s%s%s", score.right,
				     score.all, check->what_is_right, has_cause ? "; " : "",
				     has_cause ? attempt->last_note : "");
	}
	return result;
}

/* Gives 1 if a signal stopped the recording. */
static int judge_trace(const struct attempt *attempt, struct check_result *result,
		       struct pebt_error *err)
{
	struct pebt_reader *reader = NULL;
	struct score score = { 0 };
	int ret = pebt_reader_open(attempt->setting->trace_path, NULL, &reader, err);

	if (ret == 0)
		ret = score_samples(attempt->check, reader, &score, err);
	if (ret == 0) {
		const struct pebt_recording *recording = pebt_reader_recording(reader, 0);

		*result = conclude(attempt, recording, score);
		ret = recording->ending == PEBT_ENDING_INTERRUPT;
	}
	pebt_reader_close(reader);
	return ret;
}

int check_run(const struct check *check, const struct check_setting *setting,
	      struct check_result *result, struct pebt_error *err)
{
	struct attempt attempt = { .check = check, .setting = setting };
	struct pebt_error problem;
	int ret = record(&attempt, &problem);
	bool has_started = attempt.recorder.writer;

	pebt_writer_close(attempt.recorder.writer);
	if (ret == 0)
		ret = judge_trace(&attempt, result, &problem);
	unlink(setting->trace_path);
	if (ret > 0)
		return error_set(err, PEBT_EIO, "a signal stopped the self-test");
	if (ret == -PEBT_ENOMEM)
		return error_copy(err, &problem);
	if (ret < 0)
		*result = (struct check_result){
			.verdict = has_started ? CHECK_WRONG : CHECK_UNAVAILABLE,
			.detail = arena_string(setting->arena, problem.text)
		};
	return setting->arena->failed ? error_no_memory(err) : 0;
}
