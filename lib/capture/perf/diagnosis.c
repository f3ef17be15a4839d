/* SPDX-License-Identifier: MIT */
/*
 * Tells the user, at the end, where the machine did not do what it was asked, and the likely cause.
 */
#include "capture/perf/perf_totals.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "model/events.h"

enum {
	/* With fewer samples than this, or room for fewer, an empty result may be chance. */
	TELLING_SAMPLES = 10,
};

static bool should_have_samples(const struct pebt_event *event, struct event_outcome outcome)
{
	if (event->period)
		return outcome.count / event->period >= TELLING_SAMPLES;
	return outcome.count >= TELLING_SAMPLES &&
	       saturating_multiply(outcome.running_ns, event->frequency) / NS_PER_SECOND >=
		       TELLING_SAMPLES;
}

static const char *why_no_samples(const struct pebt_event *event)
{
	if (event->precision)
		return "PEBS is probably not working for it, as in many virtual machines; the term "
		       "precise=0, as in cycles/precise=0/, samples without PEBS";
	if (event->type == EVENT_TYPE_SOFTWARE)
		return "each thread counts to the period on its own, so try a shorter one with -c";
	return "either no thread ran for a whole period, or the counter's interrupt does not "
	       "arrive, "
	       "as in some virtual machines; -e cpu-clock needs none";
}

static void diagnose_silence(const struct pebt_event *event, struct event_outcome outcome,
			     const struct notes *notes)
{
	if (should_have_samples(event, outcome))
		note(notes, "%s counted %" PRIu64 " and gave no samples: %s", event_label(event),
		     outcome.count, why_no_samples(event));
	else if (event->period && !outcome.samples_elsewhere)
		note(notes,
		     "%s counted %" PRIu64 " and gave no samples: its period of %" PRIu64
		     " is too long for this run",
		     event_label(event), outcome.count, event->period);
}

void diagnose_event(const struct pebt_event *event, struct event_outcome outcome,
		    const struct notes *notes)
{
	/* A clock also counts the time at the privilege level that it does not sample. */
	bool is_sampled = (event->period || event->frequency) && !event_is_clock(event);

	if (event_is_time_shared(event))
		note(notes,
		     "%s had a counter for only %u%% of the time, so its totals are too low; "
		     "another "
		     "profiler or the NMI watchdog may hold one (see kernel.nmi_watchdog)",
		     event_label(event), event_percent_running(event));
	if (is_sampled && outcome.count && !outcome.samples && !outcome.lost)
		diagnose_silence(event, outcome, notes);
	if (event->branch_source == PEBT_BRANCHES_STACK && outcome.samples >= TELLING_SAMPLES &&
	    !outcome.branches)
		note(notes, "all %" PRIu64 " branch stacks of %s are empty: %s", outcome.samples,
		     event_label(event),
		     event->branch_filter & BRANCH_FILTER_ANY
			     ? "a hypervisor or a debugger probably keeps the LBR off; --source "
			       "step gives branches in software"
			     : "no branch passed the filter, or a hypervisor keeps the LBR off");
}
