/* SPDX-License-Identifier: MIT */
/* Decides which code a comparison covers, and whether each run recorded all of its work. */
#include <inttypes.h>
#include <math.h>

#include "compare/steps.h"
#include "model/description.h"
#include "model/ending.h"
#include "model/events.h"

/* Lost samples get a caveat when they exceed this fraction of the samples. */
#define NOTABLE_LOSS 0.01

/*
 * A system library is left out if its builds differ. The user's own libraries are meant to differ,
 * and so is one that the selection names.
 */
static bool is_left_out(const struct comparison *comparison, const struct object_builds *object)
{
	return object->has_several && object->is_system_library && !comparison->runs.items->shown;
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
	if (comparison->is_of_selection)
		add_caveat(comparison, "only the selection is compared, so work that moved out of "
				       "it looks like a gain");
}

/* Some programs, such as grep, do all their work and then exit with a status other than 0. */
static bool all_end_alike(const struct comparison *comparison)
{
	const struct pebt_recording *first = run_recording(comparison->runs.items);

	array_each (run, &comparison->runs)
		if (run_recording(run)->ending != first->ending ||
		    run_recording(run)->ending_code != first->ending_code)
			return false;
	return true;
}

static bool has_exact_event(const struct run *run)
{
	array_each (event, &run->events)
		if (event->is_exact)
			return true;
	return false;
}

/* Says why a run's totals are too low, or returns NULL if nothing suggests that they are. */
static const char *why_short(struct comparison *comparison, const struct run *run, bool end_alike)
{
	const struct pebt_recording *recording = run_recording(run);
	double bearable_loss = has_exact_event(run) ? 0 : fmax(NOTABLE_LOSS, comparison->threshold);

	if (recording->ending == PEBT_ENDING_EXIT ? recording->ending_code && !end_alike
						  : recording->ending != PEBT_ENDING_UNKNOWN)
		return arena_printf(&comparison->arena, "%s ended when %s", run->name,
				    ending_text(recording).text);
	if (run->inputs->damaged || recording->flags & PEBT_RECORDING_RECOVERED)
		return arena_printf(&comparison->arena, "%s was cut short or damaged", run->name);
	for (size_t i = 0; i < recording->omission_count; i++)
		if (recording->omissions[i]->what &&
		    strcmp(recording->omissions[i]->what, ESCAPED_PROCESSES) == 0)
			return arena_printf(&comparison->arena, "%s has " ESCAPED_PROCESSES,
					    run->name);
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
	return !comparison->metrics;
}

void find_short_runs(struct comparison *comparison)
{
	bool end_alike = all_end_alike(comparison);

	array_each (run, &comparison->runs) {
		const char *why = why_short(comparison, run, end_alike);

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
}
