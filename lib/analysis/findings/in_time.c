/* SPDX-License-Identifier: MIT */
/* The findings that the times of samples give: stalls. */
#include "analysis/findings/findings.h"
#include "analysis/time/odd_intervals.h"
#include "base/error.h"
#include "base/text.h"
#include "model/events.h"
#include "model/extent.h"

enum {
	MOST_STINTS = 8000000, /* which take 200 MB */

	CALLERS_NAMED = 6,
};

static uint32_t culprits_function(const struct activity *activity,
				  const struct odd_interval *interval)
{
	return interval->culprit == KEY_NONE ? KEY_NONE
					     : activity_function(activity, interval->culprit);
}

static bool have_one_cause(const struct activity *activity, const struct odd_interval *a,
			   const struct odd_interval *b)
{
	return a->is_stall && b->is_stall && a->state == b->state &&
	       culprits_function(activity, a) == culprits_function(activity, b);
}

static void put_what_happened(struct buffer *text, const struct activity *activity,
			      const struct odd_interval *stall, size_t times)
{
	static const char *const deeds[] = { [STATE_RUNNING] = "left its usual work",
					     [STATE_BLOCKED] = "waited",
					     [STATE_PREEMPTED] = "was kept from a CPU",
					     [STATE_UNSAMPLED] =
						     "gave no sample, as in a long system call," };

	put_format(text, "Thread %d (%s) %s for %.0f ms at %.3f s", stall->thread->tid,
		   stall->thread->comm ? stall->thread->comm : "unnamed", deeds[stall->state],
		   (double)(stall->end - stall->start) / NS_PER_MS,
		   (double)stall->start / NS_PER_SECOND);
	if (times > 1)
		put_format(text, " (the longest of %zu times)", times);
	if (stall->culprit == KEY_NONE)
		return;
	if (stall->state == STATE_RUNNING)
		put_format(text, "; %.0f%% of that is", 100 * stall->culprit_share);
	put_plain(text, " in ");
	if (stall->state == STATE_BLOCKED &&
	    culprits_function(activity, stall) != activity_function(activity, stall->stack)) {
		put_function_of_frame(text, activity, stall->stack);
		put_plain(text, ", under ");
	}
	put_callers(text, activity, stall->culprit, CALLERS_NAMED);
}

static bool propose_stall(struct findings *findings, const struct odd_interval *stall, size_t times)
{
	const struct activity *activity = &findings->activity;
	struct summary_finding finding = { .kind = SUMMARY_STALL,
					   .count = stall->samples,
					   .tid = stall->thread->tid,
					   .start_ns = stall->start,
					   .end_ns = stall->end,
					   .share = (double)(stall->end - stall->start) /
						    (double)max_u64(activity->end - activity->start,
								    1) };
	bool has_callers =
		stall->stack != KEY_NONE && activity_caller(activity, stall->stack) != KEY_NONE;

	if (stall->culprit != KEY_NONE) {
		finding.where = activity_place(activity, stall->culprit);
		finding.event = pebt_query_event(
			findings->query,
			activity->stacks.ips.groups.items[culprits_function(activity, stall)]
				.event_kind);
	}
	put_what_happened(&findings->evidence, activity, stall, times);
	buffer_put_string(&findings->evidence, stall->culprit == KEY_NONE ? "." : "");
	put_format(&findings->command, "%s%s --tid %d --time ",
		   stall->culprit == KEY_NONE ? "timeline"
		   : has_callers              ? "hot --children"
					      : "hot",
		   stall->state == STATE_BLOCKED && stall->culprit != KEY_NONE ? " --event off-cpu"
									       : "",
		   stall->thread->tid);
	put_interval_selection(&findings->command, stall);
	buffer_put_string(&findings->command, "");
	return propose(findings, finding);
}

/*
 * The samples of a branch profile come quickly only as sums, so one is searched only if it may be
 * of a server.  Software branches tell nothing of time.
 */
static bool may_show_stalls(const struct pebt_recording *recording)
{
	bool is_served = recording_omission(recording, EARLIER_WORK), is_quick = true;

	for (uint32_t i = 0; i < recording->event_count; i++) {
		const struct pebt_event *event = recording->events[i];

		if (event_has_software_branches(event))
			return false;
		is_served |= event_is_wait(event);
		is_quick &= !event->branch_source;
	}
	return is_served || is_quick;
}

int findings_join_stalls(struct findings *findings, struct pebt_error *err)
{
	findings->activity =
		(struct activity){ .most_stints = MOST_STINTS, .takes = may_show_stalls };
	return activity_join(&findings->activity, findings->query, err);
}

int propose_stalls(struct findings *findings, size_t most, struct pebt_error *err)
{
	struct activity *activity = &findings->activity;
	const struct odd_interval *proposed[MOST_CANDIDATES];
	odd_interval_list intervals = { 0 };
	size_t count = 0;
	bool ok;

	if (activity_is_too_long(activity))
		note(query_notes(findings->query),
		     "stalls are not looked for in over %zu samples; --time selects fewer",
		     activity->most_stints);
	if (!activity->threads.count)
		return 0;
	ok = activity_finish(activity) && odd_intervals_find(activity, &intervals);
	for (size_t i = 0; ok && i < intervals.count && intervals.items[i].is_stall &&
			   count < min_u64(most, MOST_CANDIDATES);
	     i++) {
		const struct odd_interval *stall = &intervals.items[i];
		bool is_new = true;
		size_t times = 0;

		for (size_t earlier = 0; earlier < count; earlier++)
			is_new &= !have_one_cause(activity, stall, proposed[earlier]);
		if (!is_new)
			continue;
		array_each (other, &intervals)
			times += have_one_cause(activity, stall, other);
		proposed[count++] = stall;
		ok = propose_stall(findings, stall, times);
	}
	array_free(&intervals);
	return ok ? 0 : error_no_memory(err);
}
