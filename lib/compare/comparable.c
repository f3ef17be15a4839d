/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "base/error.h"
#include "compare/steps.h"

enum {
	LEAST_TO_TELL_PROGRAMS = 100, /* samples */
};

static const struct run_event *event_in(const struct run *run, size_t event)
{
	return event < run->events.count && run->events.items[event].event
		       ? &run->events.items[event]
		       : NULL;
}

static const struct pebt_event *first_event(const struct run *run)
{
	const struct run_event *event = run->events.items;

	while (!event->event)
		event++;
	return event->event;
}

static const char *source_of(const struct pebt_event *event)
{
	if (event_has_every_branch(event))
		return event_has_software_branches(event) ? "is exact" : "comes from BTS";
	return event_has_software_branches(event) ? "comes from the step source"
						  : "was sampled by an interrupt";
}

static int check_event(const struct run *first, const struct run *run, size_t event,
		       struct pebt_error *err)
{
	const struct run_event *a = event_in(first, event), *b = event_in(run, event);

	if (strcmp(source_of(a->event), source_of(b->event)) != 0)
		return error_set(err, PEBT_EINVAL, "they have other sources: %s %s, and %s %s",
				 first->name, source_of(a->event), run->name, source_of(b->event));
	if (a->has_periods != b->has_periods)
		return error_set(err, PEBT_EINVAL,
				 "the samples of %s have periods, and those of %s have none",
				 (a->has_periods ? first : run)->name,
				 (a->has_periods ? run : first)->name);
	return 0;
}

/*
 * Reports an event that some run lacks. If only the new side has samples, that may be a regression
 * which no ratio would show, so it is a doubt.
 */
static void note_uncommon_event(struct comparison *comparison, uint32_t event)
{
	const struct pebt_event *odd = comparison->events.items[event].event;
	bool is_in_base = false, was_recorded = false;

	array_each (run, &comparison->runs) {
		const struct pebt_recording *recording = run->recording;

		is_in_base |= run->side == BASE && event_in(run, event);
		for (uint32_t i = 0; run->side == BASE && i < recording->event_count; i++)
			was_recorded |=
				strcmp(event_label(recording->events[i]), event_label(odd)) == 0;
	}
	if (was_recorded && !is_in_base)
		add_doubt(comparison,
			  "only the new side has samples of %s, though the base recorded it too",
			  event_label(odd));
	else
		add_caveat(comparison, "%s is not compared, since some trace has no samples of it",
			   event_label(odd));
}

static int check_events(struct comparison *comparison, struct pebt_error *err)
{
	const struct run *first = comparison->runs.items, *odd = NULL;
	bool has_common = false;
	int ret = 0;

	for (uint32_t event = 0; event < comparison->events.count && ret == 0; event++) {
		bool is_common = event_is_in_all_runs(comparison, event);

		has_common |= is_common;
		if (!is_common)
			note_uncommon_event(comparison, event);
		array_each (run, &comparison->runs) {
			if (is_common && ret == 0)
				ret = check_event(first, run, event, err);
			if (!odd && !event_in(run, event))
				odd = run;
		}
	}
	if (has_common || !odd)
		return ret;
	return error_set(
		err, PEBT_EINVAL,
		"they have no event in common: %s has %s, which %s, and %s has %s, which %s",
		first->name, event_label(first_event(first)), source_of(first_event(first)),
		odd->name, event_label(first_event(odd)), source_of(first_event(odd)));
}

static int check_keys(const struct comparison *comparison, struct pebt_error *err)
{
	const struct run *first = comparison->runs.items;
	uint64_t key_id = first->recording->key_id;

	array_each (run, &comparison->runs) {
		uint64_t other_id = run->recording->key_id;

		if (key_id && other_id && other_id != key_id)
			return error_set(err, PEBT_EINVAL,
					 "%s and %s were redacted under different keys; redact "
					 "both with one --key-file",
					 first->name, run->name);
		if (other_id != key_id)
			return error_set(err, PEBT_EINVAL,
					 "%s has pseudonyms of a key that %s was not redacted "
					 "under; redact both alike",
					 (key_id ? first : run)->name,
					 (key_id ? run : first)->name);
	}
	return 0;
}

/* A function with its real name on one side and a pseudonym on the other would go untested. */
static int check_pseudonyms(const struct comparison *comparison, struct pebt_error *err)
{
	const struct run *first = comparison->runs.items;

	if (!first->recording->key_id)
		return 0;
	array_each (run, &comparison->runs)
		if ((run->recording->flags ^ first->recording->flags) & PEBT_RECORDING_REDACTED)
			return error_set(
				err, PEBT_EINVAL,
				"only one of %s and %s has gained names or code since they "
				"were redacted",
				first->name, run->name);
	array_each (object, &comparison->builds.objects)
		if (object->has_restored_names && object->has_carried_names)
			return error_set(err, PEBT_EINVAL,
					 "only some builds of %s have their real names back; give "
					 "--binary for each",
					 object->name);
	return 0;
}

static const char *isa_of(const struct run *run)
{
	return run->recording->isa ? run->recording->isa : "native";
}

static const char *extent_of(const struct run *run)
{
	return run->recording->within ? run->recording->within : "the whole program";
}

/*
 * Checks that --within and --isa agree. Libraries choose their routines by the CPU that
 * they see.
 */
static int check_settings(struct comparison *comparison, struct pebt_error *err)
{
	const struct run *first = comparison->runs.items, *odd = NULL;

	array_each (run, &comparison->runs) {
		if (strcmp(extent_of(first), extent_of(run)) != 0)
			return error_set(err, PEBT_EINVAL,
					 "%s was recorded within %s, and %s within %s", first->name,
					 extent_of(first), run->name, extent_of(run));
		if (strcmp(isa_of(first), isa_of(run)) != 0)
			odd = run;
	}
	if (odd)
		add_doubt(comparison,
			  "%s was recorded with --isa %s, and %s with --isa %s, which may itself "
			  "be the difference",
			  first->name, isa_of(first), odd->name, isa_of(odd));
	return 0;
}

static const char *setting_of(const struct pebt_recording *recording, const char *key)
{
	for (uint32_t i = 0; i < recording->setting_count; i++)
		if (strcmp(recording->settings[i]->key, key) == 0)
			return recording->settings[i]->value;
	return "";
}

/* False if the other run has all of this one's. */
static bool doubt_settings_of(struct comparison *comparison, const struct run *run,
			      const struct run *other)
{
	for (uint32_t i = 0; i < run->recording->setting_count; i++) {
		const struct pebt_label *setting = run->recording->settings[i];

		if (strcmp(setting_of(other->recording, setting->key), setting->value) == 0)
			continue;
		add_doubt(comparison,
			  "`pebt bench` set %s=%s for %s and not for %s, which may itself be the "
			  "difference",
			  setting->key, setting->value, run->name, other->name);
		return true;
	}
	return false;
}

static void doubt_settings(struct comparison *comparison)
{
	const struct run *first = comparison->runs.items;

	array_each (run, &comparison->runs)
		if (doubt_settings_of(comparison, first, run) ||
		    doubt_settings_of(comparison, run, first))
			return;
}

static bool has_object(const struct comparison *comparison, const struct run *run, const char *name)
{
	const struct subject *subjects = comparison->index.subjects.items;

	/* So far, only exact counts have been added to a run's subjects. */
	for (size_t i = 0; i < run->subjects.count; i++)
		if (subjects[i].object == name &&
		    run->subjects.items[i].of[METRIC_INSTRUCTIONS].a > 0)
			return true;
	array_each (event, &run->events)
		array_each (attribution, &event->attributions.all)
			if (subjects[attribution->subject].object == name)
				return true;
	return false;
}

static int check_programs(const struct comparison *comparison, struct pebt_error *err)
{
	const struct run *first = comparison->runs.items;

	array_each (run, &comparison->runs)
		if (first->program && run->program && first->program != run->program &&
		    !has_object(comparison, run, first->program) &&
		    !has_object(comparison, first, run->program))
			return error_set(err, PEBT_EINVAL,
					 "they are of other programs: %s ran %s, and %s ran %s (if "
					 "those are two "
					 "builds of one, add --rename %s=%s)",
					 first->name, first->program, run->name, run->program,
					 first->program, run->program);
	return 0;
}

/*
 * Checks that the programs share a function, since two different programs may have one
 * file name.
 */
static int check_functions(const struct comparison *comparison, struct pebt_error *err)
{
	size_t named[SIDE_COUNT] = { 0 }, unnamed[SIDE_COUNT] = { 0 };

	array_each (run, &comparison->runs)
		if (run->program_samples < LEAST_TO_TELL_PROGRAMS)
			return 0;
	array_each (subject, &comparison->index.subjects) {
		if (subject->is_in_program && subject->function && subject->is_seen[BASE] &&
		    subject->is_seen[NEW])
			return 0;
		for (enum side side = BASE; side < SIDE_COUNT; side++)
			(subject->function ? named : unnamed)[side] +=
				subject->is_in_program && subject->is_seen[side];
	}
	if (named[BASE] && named[NEW])
		return error_set(err, PEBT_EINVAL,
				 "they are of other programs: no function is in both");
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		if (named[!side] && unnamed[side])
			return error_set(err, PEBT_EINVAL,
					 "the %s program's functions have no names, and the "
					 "other's have; --binary can give them",
					 side == BASE ? "base" : "new");
	return 0;
}

static const char *cpu_name(const struct pebt_cpu *cpu)
{
	return cpu->brand ? cpu->brand : cpu->identifier ? cpu->identifier : "an unknown CPU";
}

static void note_other_cpus(struct comparison *comparison)
{
	const struct pebt_cpu *first = comparison->runs.items->recording->cpu;

	array_each (run, &comparison->runs) {
		const struct pebt_cpu *cpu = run->recording->cpu;

		if (run->recording->isa)
			continue;
		if (cpu->family.value != first->family.value ||
		    cpu->model.value != first->model.value ||
		    strcmp(cpu_name(cpu), cpu_name(first)) != 0) {
			add_caveat(comparison,
				   "the traces come from other CPU models, which may itself be the "
				   "difference: %s (model %" PRIu64 "), and %s (model %" PRIu64 ")",
				   cpu_name(first), first->model.value, cpu_name(cpu),
				   cpu->model.value);
			return;
		}
	}
}

static void note_read_events(struct comparison *comparison)
{
	const struct pebt_recording *recording = comparison->runs.items->recording;

	for (uint32_t i = 0; i < recording->event_count; i++) {
		const struct pebt_event *event = recording->events[i];

		if (event->group && !event->period && !event->frequency)
			add_caveat(comparison,
				   "%s is not compared, since it is only read with its group",
				   event_label(event));
	}
}

int check_intervals(const struct comparison *comparison, struct pebt_error *err)
{
	if (!comparison_is_of_intervals(comparison))
		return 0;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (comparison->metrics >> metric & 1 && metric_is_total(metric))
			return error_set(err, PEBT_EINVAL,
					 "intervals cannot be compared by %s, since a total grows "
					 "with their length",
					 metric_name(metric));
	array_each (run, &comparison->runs)
		if (run->recording && recording_has_counts(run->recording))
			return error_set(
				err, PEBT_EINVAL,
				"%s has exact counts, which do not say when the work was done",
				run->name);
	return 0;
}

int check_comparable(struct comparison *comparison, struct pebt_error *err)
{
	int ret = check_keys(comparison, err);

	if (ret == 0)
		ret = check_pseudonyms(comparison, err);
	if (ret == 0)
		ret = check_events(comparison, err);
	if (ret == 0)
		ret = check_settings(comparison, err);
	if (ret == 0 && !comparison->is_within_trace)
		ret = check_programs(comparison, err);
	if (ret == 0 && !comparison->is_within_trace)
		ret = check_functions(comparison, err);
	if (ret < 0) {
		error_add_context(err, "the traces cannot be compared");
		return ret;
	}
	doubt_settings(comparison);
	note_other_cpus(comparison);
	note_read_events(comparison);
	return 0;
}
