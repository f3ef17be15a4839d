/* SPDX-License-Identifier: MIT */
/* Decides which metrics the runs can be compared by, and which of those may fail the gate. */
#include <math.h>

#include "compare/steps.h"

bool event_is_exact_in_all_runs(const struct comparison *comparison, uint32_t event)
{
	array_each (run, &comparison->runs)
		if (!run->events.items[event].is_exact)
			return false;
	return true;
}

static bool have_one_cost(const struct run *first, const struct run *other, enum metric metric)
{
	const struct pebt_event *a = run_cost_event(first, metric),
				*b = run_cost_event(other, metric);

	return a && b &&
	       (a->model && b->model ? strcmp(a->model, b->model) == 0 : a->model == b->model);
}

/*
 * Whether a metric means the same in all runs. Different branch filters record different branches,
 * and instructions can be counted only where the code is available.
 */
static bool runs_are_alike(const struct comparison *comparison, uint32_t event, enum metric metric)
{
	const uint64_t kinds = BRANCH_FILTER_TYPE_SAVE - 1 - BRANCH_FILTER_LEVELS;
	const struct run_event *first = &comparison->runs.items->events.items[event];

	array_each (run, &comparison->runs) {
		const struct run_event *other = &run->events.items[event];

		if (metric_is_cost(metric) && !(event_is_counted(other->event) &&
						have_one_cost(comparison->runs.items, run, metric)))
			return false;
		/* The event of exact counts is instructions; that of an ordered trace is branches.
		 */
		if (metric <= METRIC_SHARE &&
		    event_is_counted(first->event) != event_is_counted(other->event))
			return false;
		if (metric > METRIC_SHARE && metric < METRIC_LATENCY &&
		    (first->event->branch_filter ^ other->event->branch_filter) & kinds)
			return false;
		if (metric == METRIC_MISPREDICT_RATE &&
		    event_models_prediction(first->event) != event_models_prediction(other->event))
			return false;
		if (metric == METRIC_INSTRUCTIONS &&
		    fabs(first->share_without_code - other->share_without_code) > 0.1)
			return false;
	}
	return true;
}

static bool is_wanted(const struct comparison *comparison, uint32_t event, enum metric metric)
{
	if (comparison_is_of_intervals(comparison) && !comparison->metrics)
		return !metric_is_total(metric);
	/* Where only new runs are short, a rise in their totals is still a rise. */
	if (metric_is_total(metric) && comparison->is_short[BASE])
		return false;
	if (comparison->metrics)
		return comparison->metrics >> metric & 1;
	/* Branches are not kept by context, and so not for one entry either. */
	if (metric == METRIC_TAKEN_BRANCHES && comparison->is_suite)
		return false;
	if (metric == METRIC_SHARE)
		return comparison_has_short_run(comparison) && !comparison->has_unlike_cuts;
	/* In an exact trace, this metric would only repeat instructions or taken branches. */
	return metric != METRIC_EVENTS || !event_is_exact_in_all_runs(comparison, event);
}

bool metric_is_tested(const struct comparison *comparison, uint32_t event, enum metric metric)
{
	struct run_sums sides[SIDE_COUNT];

	if (!event_is_in_all_runs(comparison, event) || !is_wanted(comparison, event, metric))
		return false;
	return runs_are_alike(comparison, event, metric) &&
	       sum_runs(comparison, comparison->events.items[event].whole_program, metric, sides) &&
	       (metric_is_cost(metric) || (sides[BASE].samples > 0 && sides[NEW].samples > 0));
}

/* The compiler trades taken branches for others when it lays code out, at next to no cost. */
bool metric_is_evidence(const struct comparison *comparison, uint32_t event, enum metric metric)
{
	const struct run_event *first = &comparison->runs.items->events.items[event];

	if (comparison->metrics)
		return false;
	if (metric == METRIC_TAKEN_BRANCHES ||
	    (metric == METRIC_EVENTS &&
	     event_unit_of(first->event, first->cpu) == UNIT_TAKEN_BRANCHES))
		return metric_is_tested(comparison, event, METRIC_INSTRUCTIONS);
	if (metric == METRIC_MISPREDICT_RATE)
		return event_models_prediction(first->event);
	if (metric == METRIC_INSTRUCTIONS)
		return metric_is_tested(comparison, event, METRIC_MODELLED_CYCLES);
	return metric_is_cost(metric) && metric != METRIC_MODELLED_CYCLES;
}

static bool has_callers(const struct run *run, uint32_t event)
{
	/* A context is a whole function, and cannot be cut to a range of addresses. */
	return run->events.items[event].event->details & PEBT_BY_CONTEXT &&
	       !query_selection(run->query)->criteria[SELECT_ADDRESS].items.count;
}

static bool can_blame(const struct comparison *comparison, uint32_t event, enum metric metric)
{
	return (!comparison->metrics || comparison->metrics >> metric & 1) &&
	       runs_are_alike(comparison, event, metric);
}

void choose_blamed_metric(struct comparison *comparison)
{
	static const enum metric choices[] = {
		METRIC_MODELLED_CYCLES,     METRIC_INSTRUCTIONS,        METRIC_SYSTEM_CALLS,
		METRIC_SYSTEM_CALL_BYTES,   METRIC_MODELLED_LLC_MISSES, METRIC_MODELLED_L1_MISSES,
		METRIC_MODELLED_MISPREDICTS
	};
	const struct run *first = comparison->runs.items;
	uint32_t event;

	if (first->counted_kind == KEY_NONE)
		return;
	event = first->event_numbers.items[first->counted_kind];
	array_each (run, &comparison->runs)
		if (run->counted_kind == KEY_NONE ||
		    run->event_numbers.items[run->counted_kind] != event)
			return;
	for (size_t i = 0; !comparison->has_blames && i < COUNT_OF(choices); i++) {
		comparison->has_blames = can_blame(comparison, event, choices[i]);
		comparison->blamed_metric = choices[i];
	}
	comparison->blamed_event = event;
	comparison->has_callers = true;
	array_each (run, &comparison->runs)
		comparison->has_callers &= has_callers(run, event);
	for (size_t i = 0; comparison->has_callers && i < COUNT_OF(choices); i++)
		if (choices[i] != comparison->blamed_metric &&
		    runs_are_alike(comparison, event, choices[i]))
			comparison->evidence_metrics |= 1U << choices[i];
}

static void note_why_not_by_cycles(struct comparison *comparison)
{
	const struct run *with = NULL, *without = NULL;

	array_each (run, &comparison->runs)
		*(run_cost_event(run, METRIC_MODELLED_CYCLES) ? &with : &without) = run;
	if (!comparison->has_blames && with)
		add_caveat(comparison, "instructions are judged, and not modelled cycles, since "
				       "some trace is --ordered");
	else if (comparison->has_blames && without)
		add_caveat(
			comparison,
			"instructions are judged, since %s has no modelled cycles; record it again",
			without->name);
	else if (comparison->has_blames)
		add_caveat(comparison,
			   "instructions are judged, since the traces' cycles come from "
			   "different models; record both with one pebt and the same options");
}

void note_what_is_judged(struct comparison *comparison)
{
	if (!comparison->metrics && comparison->blamed_metric != METRIC_MODELLED_CYCLES)
		note_why_not_by_cycles(comparison);
	if (!comparison->has_blames && run_is_of_suite(comparison->runs.items))
		add_doubt(comparison, "that metric is known only for all iterations together, "
				      "whose number may differ");
	if (comparison->has_blames && !comparison->has_callers)
		add_caveat(comparison, "some trace has no callers, so each function is judged by "
				       "its own code alone");
}
