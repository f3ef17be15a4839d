/* SPDX-License-Identifier: MIT */
/* Decides which code a comparison covers, and whether each run recorded all of its work. */
#include <inttypes.h>
#include <math.h>

#include "base/numbers.h"
#include "compare/steps.h"
#include "model/description.h"
#include "model/events.h"
#include "model/extent.h"

/* Lost samples get a caveat when they exceed this fraction of the samples. */
#define NOTABLE_LOSS 0.01

/*
 * A system library is left out if its builds differ. The user's own libraries are meant to differ,
 * and so is one that the selection names.
 */
static bool is_left_out(const struct comparison *comparison, const struct object_builds *object)
{
	return object->has_several && object->is_system_library &&
	       !query_symbolizer(comparison->queries[BASE])->selection;
}

void choose_subjects(struct comparison *comparison)
{
	array_each (subject, &comparison->index.subjects) {
		const struct compared_event *event = &comparison->events.items[subject->event];

		if (subject->object)
			subject->total =
				is_left_out(comparison, builds_of(&comparison->builds, subject))
					? event->left_out
					: event->whole_program;
	}
	array_each (object, &comparison->builds.objects) {
		comparison->leaves_out_libraries |= is_left_out(comparison, object);
		if (is_left_out(comparison, object))
			add_caveat(comparison,
				   "%s is not compared, since the runs had different builds of it",
				   object->name);
		else if (object->has_several && !object->is_program)
			add_caveat(comparison,
				   "the runs had different builds of %s, which is compared as a "
				   "part of the program",
				   object->name);
	}
	if (comparison_is_of_intervals(comparison))
		add_caveat(comparison,
			   "intervals are compared by shares and means, and not by totals, so a "
			   "rise in one function's share lowers the others'");
	else if (comparison->is_of_selection)
		add_caveat(comparison, "only the selection is compared, so work that moved out of "
				       "it looks like a gain");
}

/*
 * In what the runs differ. What they all share spoils no comparison: some programs, such as grep,
 * do all their work and then exit with a status other than 0.
 */
struct differences {
	bool in_ending, in_start, in_cpus, in_selection;
	uint64_t fewest_failures;
};

static uint64_t failures_in(const struct pebt_recording *recording)
{
	const struct pebt_omission *omission = recording_omission(recording, FAILED_PROCESSES);

	return omission ? omission->count : 0;
}

static const char *cpus_left_out(const struct pebt_recording *recording)
{
	const struct pebt_omission *omission = recording_omission(recording, OTHER_CPUS);

	return omission ? omission->what : "";
}

static struct differences find_differences(const struct comparison *comparison)
{
	const struct pebt_recording *first = comparison->runs.items->recording;
	struct differences differences = { .fewest_failures = UINT64_MAX };

	array_each (run, &comparison->runs) {
		const struct pebt_recording *other = run->recording;

		differences.in_ending |=
			other->ending != first->ending || other->ending_code != first->ending_code;
		differences.in_start |= !recording_omission(other, EARLIER_WORK) !=
					!recording_omission(first, EARLIER_WORK);
		differences.in_cpus |= strcmp(cpus_left_out(other), cpus_left_out(first)) != 0;
		differences.in_selection |=
			recording_cut(other).selection != recording_cut(first).selection;
		differences.fewest_failures =
			min_u64(differences.fewest_failures, failures_in(other));
	}
	return differences;
}

static bool has_exact_event(const struct run *run)
{
	array_each (event, &run->events)
		if (event->is_exact)
			return true;
	return false;
}

/* Says why a run's totals are too low, or returns NULL if nothing suggests that they are. */
static const char *why_short(struct comparison *comparison, const struct run *run,
			     struct differences differences)
{
	const struct pebt_recording *recording = run->recording;
	double bearable_loss = has_exact_event(run) ? 0 : fmax(NOTABLE_LOSS, comparison->threshold);

	if (recording->ending == PEBT_ENDING_EXIT ? recording->ending_code && differences.in_ending
						  : recording->ending != PEBT_ENDING_UNKNOWN)
		return arena_printf(&comparison->arena, "%s ended when %s", run->name,
				    ending_text(recording).text);
	if (failures_in(recording) > differences.fewest_failures)
		return arena_printf(
			&comparison->arena,
			"more child processes failed in %s than in another run (%" PRIu64
			" against %" PRIu64 ")",
			run->name, failures_in(recording), differences.fewest_failures);
	if (query_is_damaged(run->query) || recording->flags & PEBT_RECORDING_RECOVERED)
		return arena_printf(&comparison->arena, "%s was cut short or damaged", run->name);
	if (recording_omission(recording, ESCAPED_PROCESSES))
		return arena_printf(&comparison->arena, "%s has " ESCAPED_PROCESSES, run->name);
	if (recording_omission(recording, INLINED_REGIONS))
		return arena_printf(&comparison->arena, "%s lacks the " INLINED_REGIONS, run->name);
	if (differences.in_start && recording_omission(recording, EARLIER_WORK))
		return arena_printf(&comparison->arena, "%s lacks the " EARLIER_WORK, run->name);
	if (differences.in_cpus && *cpus_left_out(recording))
		return arena_printf(&comparison->arena, "%s lacks the %s", run->name,
				    cpus_left_out(recording));
	for (size_t i = 0; i < recording->event_count; i++)
		if (event_is_time_shared(recording->events[i]))
			return arena_printf(&comparison->arena,
					    "in %s, %s lacked a counter for part of the time",
					    run->name, event_label(recording->events[i]));
	if (run->throttles)
		return arena_printf(&comparison->arena, "the kernel throttled %s", run->name);
	if ((double)run->lost > bearable_loss * (double)run->samples)
		return arena_printf(&comparison->arena, "%s lost %" PRIu64 " records", run->name,
				    run->lost);
	return NULL;
}

static bool wants_totals(const struct comparison *comparison)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (comparison->metrics >> metric & 1 && metric_is_total(metric))
			return true;
	return !comparison->metrics && !comparison_is_of_intervals(comparison);
}

/* Shares say nothing either: a cut raises them, and may have taken just what has grown. */
static void doubt_selections(struct comparison *comparison, struct differences differences)
{
	bool is_any_cut = false;

	array_each (run, &comparison->runs) {
		if (!recording_cut(run->recording).samples)
			continue;
		is_any_cut = true;
		if (!differences.in_selection)
			continue;
		run->is_short = comparison->is_short[run->side] = true;
		comparison->has_unlike_cuts = true;
		add_doubt(comparison,
			  "%s was cut down by a selection that not all the traces had; give the "
			  "whole traces and the selection to diff",
			  run->name);
	}
	if (is_any_cut && !differences.in_selection)
		add_caveat(comparison,
			   "the traces were cut down by a selection, so work that moved "
			   "out of it looks like a gain");
}

/* Adds the names of the selected regions that a run entered. False when memory runs out. */
static bool list_regions(const struct run *run, struct string_table *names)
{
	for (uint32_t i = 0; i < run->recording->region_count; i++) {
		const struct pebt_region *region = run->recording->regions[i];

		if (run_entered_region(run, region) &&
		    string_table_add(names, region->name) == KEY_NONE)
			return false;
	}
	return true;
}

/* The work of a region that a run did not enter may have been done unrecorded. */
static void doubt_regions(struct comparison *comparison)
{
	struct string_table all = { 0 };

	array_each (run, &comparison->runs)
		comparison->arena.failed |= !list_regions(run, &all);
	array_each (run, &comparison->runs) {
		struct string_table own = { 0 };
		bool is_settled = run_predates_regions(run);

		comparison->arena.failed |= !list_regions(run, &own);
		array_each (name, &all.strings) {
			if (is_settled || string_table_find(&own, *name) != KEY_NONE)
				continue;
			add_doubt(comparison,
				  "%s lacks the region %s, which another run has; --region chooses "
				  "those to compare",
				  run->name, *name);
			is_settled = true;
		}
		string_table_free(&own);
	}
	string_table_free(&all);
}

void find_short_runs(struct comparison *comparison)
{
	struct differences differences = find_differences(comparison);

	array_each (run, &comparison->runs) {
		const char *why = why_short(comparison, run, differences);

		run->is_short = why;
		comparison->is_short[run->side] |= run->is_short;
		if (why && wants_totals(comparison))
			add_doubt(comparison,
				  "%s, so its totals are too low; --metric share judges by shares "
				  "alone",
				  why);
		else if (why)
			add_caveat(comparison, "%s", why);
		else if ((double)run->lost > NOTABLE_LOSS * (double)run->samples)
			add_caveat(comparison,
				   "%s lost %" PRIu64
				   " records, so its totals are a little too low",
				   run->name, run->lost);
	}
	doubt_selections(comparison, differences);
	if (!comparison->is_suite)
		doubt_regions(comparison);
}
