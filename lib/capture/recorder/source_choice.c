/* SPDX-License-Identifier: MIT */
#include "capture/recorder/source_choice.h"

#include "base/error.h"
#include "capture/system/machine.h"
#include "model/events.h"

#define DROPPED_OPTIONS "; -e and -c do not apply"

struct chooser {
	const struct sampling *wish;
	struct child *child;
	struct ingest *ingest;
	struct source **source;
};

/* Each try starts from a fresh description, so that a failed one leaves nothing behind. */
static bool try_source(const struct chooser *chooser, source_opener *open,
		       const struct sampling *sampling, struct pebt_error *why_not)
{
	struct ingest *ingest = chooser->ingest;

	ingest_free(ingest);
	ingest_init(ingest, NULL, ingest->notes);
	machine_describe(sampling->pmus, &ingest->description);
	return open(sampling, chooser->child, ingest, chooser->source, why_not) == 0;
}

/* The first event that is sampled, or else the first of all. */
static const struct pebt_event *main_event(const struct description *description)
{
	for (size_t i = 0; i < description->events.count; i++)
		if (description->events.items[i]->period || description->events.items[i]->frequency)
			return description->events.items[i];
	return description->events.items[0];
}

static bool try_as_asked(const struct chooser *chooser, source_opener *open,
			 struct pebt_error *why_not)
{
	const struct description *description = &chooser->ingest->description;
	bool has_branches = false;

	if (!try_source(chooser, open, chooser->wish, why_not))
		return false;
	for (size_t i = 0; i < description->events.count; i++)
		has_branches |= description->events.items[i]->branch_source != PEBT_BRANCHES_NONE;
	if (chooser->wish->mode == MODE_SAMPLE)
		note(chooser->ingest->notes, "source %s: it gives %s %s branch stacks",
		     description->recording.source, main_event(description)->name,
		     has_branches ? "with" : "without");
	return true;
}

/* Cycles stand for time, so a clock can stand in for them. No other event has a stand-in. */
static bool asks_for_cycles(const struct sampling *sampling)
{
	return !sampling->memory && !sampling->needs_event &&
	       (!sampling->event_count ||
		(sampling->event_count == 1 && strcmp(sampling->events->name, "cycles") == 0));
}

static const char *software_hint(const struct sampling *sampling)
{
	return sampling->target.is_everything || !step_source_is_built() ? ""
	       : sampling->target.pids.count ? "; --source step gives branches in software"
					     : "; -b gives branches in software";
}

/* A period in cycles means nothing to a clock, but a rate does. Gives words on what it dropped. */
static const char *use_clock(struct sampling *sampling, struct event_spec *clock)
{
	bool drops_options = sampling->event_count || sampling->period;

	*clock = (struct event_spec){ .name = "cpu-clock",
				      .privilege = sampling->event_count
							   ? sampling->events->privilege
							   : 0 };
	sampling->period = 0;
	sampling->events = clock;
	sampling->event_count = 1;
	return drops_options ? DROPPED_OPTIONS : "";
}

/* `why` is the reason that the request failed as it was asked, for the note. */
static bool try_without_branches(const struct chooser *chooser, source_opener *open, bool by_clock,
				 const char *why, struct pebt_error *why_not)
{
	struct sampling sampling = *chooser->wish;
	struct event_spec clock;
	const char *dropped = by_clock ? use_clock(&sampling, &clock) : "";

	sampling.branch_filter = 0;
	if (!try_source(chooser, open, &sampling, why_not))
		return false;
	note(chooser->ingest->notes, "source %s, sampling %s without branches%s: %s%s",
	     chooser->ingest->description.recording.source,
	     main_event(&chooser->ingest->description)->name, dropped, why,
	     chooser->wish->branch_filter ? software_hint(chooser->wish) : "");
	return true;
}

static bool try_with_less(const struct chooser *chooser, source_opener *open, const char *why,
			  struct pebt_error *why_not)
{
	if (chooser->wish->needs_branches || chooser->wish->mode != MODE_SAMPLE)
		return false;
	return try_without_branches(chooser, open, false, why, why_not) ||
	       (why_not->code == PEBT_EUNSUPPORTED && asks_for_cycles(chooser->wish) &&
		try_without_branches(chooser, open, true, why, why_not));
}

static int use_software_branches(const struct chooser *chooser, const char *why,
				 struct pebt_error *err)
{
	struct sampling sampling = *chooser->wish;
	bool drops_options =
		asks_for_cycles(&sampling) && (sampling.event_count || sampling.period);
	struct pebt_error why_not;

	if (drops_options)
		sampling.period = sampling.event_count = 0;

	if (!target_is_command(sampling.target))
		return error_set(err, PEBT_EUNSUPPORTED, "%s%s", why, software_hint(&sampling));
	if (!try_source(chooser, step_source_open, &sampling, &why_not))
		return error_set(err, PEBT_EUNSUPPORTED, "%s, and %s", why, why_not.text);
	note(chooser->ingest->notes,
	     "source step (software-made branches, sampled by their count%s): %s",
	     drops_options ? DROPPED_OPTIONS : "", why);
	return 0;
}

/*
 * Software branches take control of the program, so they are used only when branches are demanded.
 */
static int choose_automatically(const struct chooser *chooser, struct pebt_error *err)
{
	struct pebt_error no_perf, last;

	if (try_as_asked(chooser, perf_source_open, &no_perf))
		return 0;
	if (no_perf.code == PEBT_EINVAL || chooser->wish->mode != MODE_SAMPLE)
		return error_copy(err, &no_perf);
	if (try_as_asked(chooser, device_source_open, &last))
		return 0;
	if (chooser->wish->needs_branches)
		return use_software_branches(chooser, no_perf.text, err);
	if (try_with_less(chooser, perf_source_open, no_perf.text, &last))
		return 0;
	return error_set(err, last.code, "%s%s", last.text,
			 asks_for_cycles(chooser->wish) ? software_hint(chooser->wish) : "");
}

int source_choose(enum source_choice choice, const struct sampling *sampling, struct child *child,
		  struct ingest *ingest, struct source **source, struct pebt_error *err)
{
	const struct chooser chooser = {
		.wish = sampling, .child = child, .ingest = ingest, .source = source
	};
	source_opener *open = choice == SOURCE_DEVICE ? device_source_open : perf_source_open;
	struct pebt_error first, last;

	if (choice == SOURCE_STEP || sampling_is_exact(sampling) || sampling->within_count ||
	    sampling->isa || sampling->model)
		return try_source(&chooser, step_source_open, sampling, &first)
			       ? 0
			       : error_copy(err, &first);
	if (choice == SOURCE_AUTO)
		return choose_automatically(&chooser, err);
	if (try_as_asked(&chooser, open, &first))
		return 0;
	last = first;
	return first.code != PEBT_EINVAL && try_with_less(&chooser, open, first.text, &last)
		       ? 0
		       : error_copy(err, &last);
}
