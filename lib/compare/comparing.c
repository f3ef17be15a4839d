/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "base/error.h"
#include "compare/steps.h"

/*
 * Cycles are compared range by range, so that a change in which ranges run does not
 * look like one.
 */
static bool match_ranges(struct comparison *comparison)
{
	struct code_index *index = &comparison->index;

	for (uint32_t number = 0; number < index->subjects.count; number++) {
		struct subject *own = &index->subjects.items[number];
		struct subject *both[] = { own, &index->subjects.items[own->total] };

		if (!code_index_match(index, number, METRIC_CYCLES))
			return false;
		for (const struct code_part *part =
			     part_numbered(index, own->last_parts[METRIC_CYCLES]);
		     part; part = part_numbered(index, part->previous)) {
			for (size_t i = 0;
			     part->match && part->match != MATCH_LINE && i < COUNT_OF(both); i++) {
				both[i]->range_cycles += part->a[BASE] + part->a[NEW];
				both[i]->timed_ranges += part->b[BASE] + part->b[NEW];
			}
		}
	}
	return true;
}

static bool all_have_samples(struct comparison *comparison)
{
	array_each (run, &comparison->runs)
		comparison->run_counts[run->side]++;
	if (!comparison->run_counts[BASE] || !comparison->run_counts[NEW]) {
		add_caveat(comparison, "one side has no selected samples");
		return false;
	}
	array_each (run, &comparison->runs) {
		if (run->samples && !run->events.count) {
			add_caveat(comparison,
				   "%s has only costs without their instructions; choose a "
				   "cost with --metric, and not with --event",
				   run->name);
			return false;
		}
		if (!run->samples) {
			add_caveat(comparison, "%s has no %ssamples", run->name,
				   comparison->is_of_selection ? "selected " : "");
			return false;
		}
	}
	return true;
}

static int open_side(struct comparison *comparison, enum side side, struct pebt_error *err)
{
	struct pebt_query *query = comparison->queries[side];

	comparison->is_of_selection |= !selection_keeps_whole_events(query_selection(query));
	comparison->locators[side].renamings = &comparison->renamings;
	query_count_by_recording(
		query, (struct counting_options){ .with_ranges = true, .with_ips = true });
	query_keep_events(query, PEBT_IS_COST);
	query_expect_rereading(query);
	return query_spool(query, err);
}

static int count_side(struct comparison *comparison, enum side side, struct pebt_error *err)
{
	int ret = pebt_query_run(comparison->queries[side], err);

	return ret < 0 || run_survey_ahead(comparison, side) ? ret : error_no_memory(err);
}

static int survey_side(struct comparison *comparison, enum side side, struct pebt_error *err)
{
	int ret = add_runs(comparison, side, err);

	array_each (run, &comparison->runs)
		if (ret == 0 && run->side == side && run->samples && !run_survey(comparison, run))
			ret = error_no_memory(err);
	return ret;
}

/* Returns 1 if some run has no samples, so that nothing can be compared. */
static int read_runs(struct comparison *comparison, struct pebt_error *err)
{
	int ret = 0;

	for (enum side side = BASE; ret == 0 && side < SIDE_COUNT; side++)
		ret = open_side(comparison, side, err);
	if (ret == 0)
		ret = on_both_sides(comparison, count_side, err);
	for (enum side side = BASE; ret == 0 && side < SIDE_COUNT; side++)
		ret = survey_side(comparison, side, err);
	if (ret == 0)
		ret = check_intervals(comparison, err);
	if (ret == 0)
		ret = all_have_samples(comparison) ? check_comparable(comparison, err) : 1;
	if (ret != 0)
		return ret;
	choose_subjects(comparison);
	if (!builds_tell_changes(&comparison->builds, &comparison->index) ||
	    !match_ranges(comparison))
		return error_no_memory(err);
	choose_blamed_metric(comparison);
	if (comparison->has_blames && !list_benchmarks(comparison))
		return error_no_memory(err);
	for (enum side side = BASE; ret == 0 && comparison->has_blames && side < SIDE_COUNT; side++)
		ret = work_join(comparison, side, err);
	if (ret == 0)
		ret = on_both_sides(comparison, measure_runs, err);
	if (ret == 0 && !add_latency_parts(comparison))
		return error_no_memory(err);
	if (ret == 0)
		find_short_runs(comparison);
	return ret;
}

static bool add_parts_of_suspects(struct comparison *comparison)
{
	subject_marks suspects = { 0 };
	bool ok = mark_suspects(comparison, &suspects);

	array_each (run, &comparison->runs)
		ok = ok && (!suspects.count || run_add_parts(comparison, run, &suspects));
	array_free(&suspects);
	return ok;
}

static int compare_impacts(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	if (fabs(a->impact) != fabs(b->impact))
		return fabs(a->impact) < fabs(b->impact) ? 1 : -1;
	if (a->follows != b->follows)
		return a->follows ? 1 : -1;
	return compare_u64(pack_pair(a->metric, a->subject), pack_pair(b->metric, b->subject));
}

/* A block is the cause only of a change in the measured function's own code. */
static bool list_blame(struct comparison *comparison, const struct blame *blame, finding_list *list)
{
	struct finding finding =
		finding_for(comparison, blame->measured, comparison->blamed_metric);

	finding.verdict = blame->verdict;
	finding.difference = blame->difference;
	finding.impact = comparison->blames.items[blame->leader].impact;
	finding.follows = blame != &comparison->blames.items[blame->leader];
	finding.least_change = NAN;
	finding.blame = blame;
	return (blame->callee != KEY_NONE || blame->measured != blame->subject ||
		find_cause(comparison, &finding)) &&
	       array_append(list, finding);
}

/*
 * Lists the findings with one verdict, by impact. The whole program's impact is reduced by that of
 * its listed functions.
 */
static bool list_verdicts(struct comparison *comparison, enum verdict verdict, finding_list *list)
{
	size_t whole = SIZE_MAX;

	array_each (finding, &comparison->findings) {
		bool is_whole = !comparison->index.subjects.items[finding->subject].object;

		if (is_whole)
			whole = finding->verdict == verdict ? list->count : SIZE_MAX;
		if (finding->verdict != verdict)
			continue;
		if (!find_cause(comparison, finding) || !array_append(list, *finding))
			return false;
		if (!is_whole && whole != SIZE_MAX)
			list->items[whole].impact =
				fdim(fabs(list->items[whole].impact), fabs(finding->impact));
	}
	array_each (blame, &comparison->blames) {
		if (blame->verdict != verdict)
			continue;
		if (!list_blame(comparison, blame, list))
			return false;
		array_each (other, list)
			if (!other->blame && finding_goes_by_blames(comparison, other))
				other->impact = 0;
	}
	array_sort(list, compare_impacts);
	return true;
}

/* A function's test of its own code takes the verdict that it has with all that it calls. */
static void copy_verdicts_of_blames(struct comparison *comparison, const finding_list *list)
{
	array_each (blamed, list) {
		if (!blamed->blame || blamed->subject == blamed_whole(comparison))
			continue;
		array_each (finding, &comparison->findings) {
			if (finding->subject == blamed->subject &&
			    finding->metric == blamed->metric) {
				finding->verdict = blamed->verdict;
				finding->cause = blamed->cause;
			}
		}
	}
}

static double least_share(const struct finding *finding)
{
	return fmin(finding->shares[BASE], finding->shares[NEW]);
}

/*
 * Finds the smallest rise that the comparison could see. For each event it takes the hottest
 * function under the first metric, and keeps the most sensitive of those.
 */
static void find_sensitivity(struct comparison *comparison)
{
	const struct subject *subjects = comparison->index.subjects.items;
	const struct finding *findings = comparison->findings.items;
	struct sensitivity *result = &comparison->sensitivity;
	double samples = 0, threshold = comparison->threshold;

	for (size_t first = 0, i = 0; i < comparison->findings.count; first = i) {
		const struct finding *hottest = &findings[first];

		if (hottest->is_evidence) {
			i++;
			continue;
		}
		for (i++;
		     i < comparison->findings.count &&
		     subjects[findings[i].subject].event == subjects[findings[first].subject].event;
		     i++)
			if (findings[i].metric == hottest->metric &&
			    (hottest == &findings[first] ||
			     least_share(&findings[i]) > least_share(hottest)))
				hottest = &findings[i];
		/* The whole's share of itself is always the same, so that shows nothing. */
		if (hottest == &findings[first] && hottest->metric == METRIC_SHARE &&
		    hottest->difference.variance == 0 &&
		    !event_is_exact_in_all_runs(comparison, subjects[hottest->subject].event))
			continue;
		if (least_visible_rise(&hottest->difference) <
		    (result->hottest ? result->least_rise : INFINITY))
			*result = (struct sensitivity){ .hottest = hottest,
							.least_rise = least_visible_rise(
								&hottest->difference) };
	}
	if (!result->hottest)
		return;
	array_each (run, &comparison->runs)
		samples += (double)run->samples / SIDE_COUNT;
	result->is_exact = result->hottest->difference.variance == 0;
	result->samples_needed =
		samples * effort_needed(&result->hottest->difference,
					result->hottest->difference.sampling_variance, threshold);
	result->runs_needed = (double)comparison->runs.count / SIDE_COUNT *
			      effort_needed(&result->hottest->difference,
					    result->hottest->difference.variance, threshold);
}

static int check_metrics(const struct comparison *comparison, struct pebt_error *err)
{
	static const char *const needs[METRIC_COUNT] = {
		[METRIC_EVENTS] = "samples",
		[METRIC_SHARE] = "samples",
		[METRIC_INSTRUCTIONS] = ("their code, and exact traces or the stacks of an event "
					 "that counts branches or instructions"),
		[METRIC_TAKEN_BRANCHES] = ("exact traces, or the stacks of an event that counts "
					   "branches or instructions"),
		[METRIC_MODELLED_CYCLES] = "exact traces with the same model",
		[METRIC_MODELLED_L1_MISSES] = "exact traces with the same --model",
		[METRIC_MODELLED_LLC_MISSES] = "exact traces with the same --model",
		[METRIC_MODELLED_MISPREDICTS] = "exact traces with the same --model",
		[METRIC_SYSTEM_CALLS] = "exact traces of 0.3 or later",
		[METRIC_SYSTEM_CALL_BYTES] = "exact traces of 0.3 or later",
		[METRIC_MISPREDICT_RATE] = "hardware stacks with the same filter",
		[METRIC_CYCLES] = "timed hardware stacks of the same code",
		[METRIC_LATENCY] = "memory samples with latencies",
	};
	unsigned missing = comparison->metrics;

	array_each (finding, &comparison->findings)
		missing &= ~(1U << finding->metric);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (missing >> metric & 1 &&
		    !(metric_is_total(metric) && comparison->is_short[BASE]))
			return error_set(err, PEBT_EINVAL,
					 "the traces cannot be compared by %s, which needs %s",
					 metric_name(metric), needs[metric]);
	return 0;
}

static void note_coverage(struct comparison *comparison)
{
	array_each (rule, &comparison->threshold_rules)
		if (!rule->is_used)
			add_caveat(comparison, "%s has a threshold, but matches no benchmark",
				   rule->pattern);
	note_what_is_judged(comparison);
	if (comparison->sensitivity.is_exact)
		return;
	if (comparison->runs.count == SIDE_COUNT)
		add_caveat(comparison, "with one run a side, only sampling error is covered, not "
				       "the differences between runs");
	else if (comparison->runs.count < ENOUGH_DEGREES + SIDE_COUNT)
		add_caveat(comparison, "fewer than five runs a side say little of the spread "
				       "between runs, so the intervals are approximate");
}

int comparison_make(struct comparison *comparison, struct pebt_error *err)
{
	int ret = read_runs(comparison, err);

	if (ret == 0)
		ret = test_subjects(comparison) && restate_suite_totals(comparison) &&
				      doubt_work_by_clock(comparison) &&
				      add_parts_of_suspects(comparison) &&
				      list_verdicts(comparison, VERDICT_REGRESSED,
						    &comparison->regressions) &&
				      list_verdicts(comparison, VERDICT_IMPROVED,
						    &comparison->improvements)
			      ? check_metrics(comparison, err)
			      : error_no_memory(err);
	if (ret == 0) {
		/* They would all be listed as vanished. */
		if (!comparison->has_judged_work)
			comparison->benchmarks.count = 0;
		copy_verdicts_of_blames(comparison, &comparison->improvements);
		copy_verdicts_of_blames(comparison, &comparison->regressions);
		find_sensitivity(comparison);
		note_coverage(comparison);
	}
	return ret < 0 ? ret : comparison->arena.failed ? error_no_memory(err) : 0;
}
