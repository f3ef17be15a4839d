/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "compare/steps.h"

/* The greatest factor by which one machine's speed is assumed to vary from run to run. */
#define MOST_DRIFT 1.25
#define WHOLE_PROGRAM_LEVEL 0.25

enum {
	LEAST_SAMPLES = 30, /* for the normal distribution to hold */
	LEAST_TO_LIST = 10, /* samples, to list a function that one side lacks */
	DRIFT_QUANTILE = 4, /* the slowest quarter, or the fastest */

	/*
	 * Before main(), glibc spends some hundreds of instructions on each environment
	 * variable.
	 */
	LOADER_INSTRUCTIONS = 200000,
	LOADER_CYCLES = 2 * LOADER_INSTRUCTIONS,
	LOADER_BRANCHES = 50000,
};

/* The tests of one event by one metric. */
struct family {
	struct comparison *comparison;
	uint32_t event;
	enum metric metric;
	double level;
	bool is_exact, is_evidence;
	size_t first; /* the index of its first finding, which is the whole program's */
};

bool sum_runs(const struct comparison *comparison, uint32_t subject, enum metric metric,
	      struct run_sums sides[SIDE_COUNT])
{
	struct estimate estimate;

	sides[BASE] = sides[NEW] = (struct run_sums){ 0 };
	array_each (run, &comparison->runs)
		if (run_estimate(run, &comparison->index, subject, metric, &estimate))
			run_sums_add(&sides[run->side], estimate);
	return sides[BASE].runs > 0 && sides[NEW].runs > 0;
}

static bool is_measured(const struct comparison *comparison, uint32_t subject, enum metric metric,
			struct run_sums sides[SIDE_COUNT])
{
	/* In one trace, a function that a side lacks was not renamed or inlined: it did not run. */
	bool may_be_absent = comparison->is_within_trace && metric == METRIC_SHARE;

	return sum_runs(comparison, subject, metric, sides) &&
	       (may_be_absent || (sides[BASE].samples > 0 && sides[NEW].samples > 0));
}

struct finding finding_for(const struct comparison *comparison, uint32_t subject,
			   enum metric metric)
{
	struct finding finding = { .subject = subject, .metric = metric };
	struct run_sums sides[SIDE_COUNT];

	if (sum_runs(comparison, subject, METRIC_SHARE, sides))
		for (enum side side = BASE; side < SIDE_COUNT; side++)
			finding.shares[side] = sides[side].mean;
	return finding;
}

static double heat_of(const struct finding *finding)
{
	return (finding->shares[BASE] + finding->shares[NEW]) / 2;
}

static int compare_heat(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	return heat_of(a) != heat_of(b) ? heat_of(a) < heat_of(b) ? 1 : -1
					: compare_u64(a->subject, b->subject);
}

static bool list_subjects(const struct family *family)
{
	struct comparison *comparison = family->comparison;
	uint32_t whole = comparison->events.items[family->event].whole_program;
	finding_list *findings = &comparison->findings;

	if (!array_append(findings, finding_for(comparison, whole, family->metric)))
		return false;
	if (family->is_evidence && metric_is_cost(family->metric))
		return true;
	for (uint32_t subject = 0; subject < comparison->index.subjects.count; subject++) {
		struct run_sums sides[SIDE_COUNT];
		double samples;

		if (subject == whole || comparison->index.subjects.items[subject].total != whole ||
		    !is_measured(comparison, subject, family->metric, sides))
			continue;
		samples = metric_is_mean(family->metric)
				  ? fmin(sides[BASE].samples, sides[NEW].samples)
				  : sides[BASE].samples + sides[NEW].samples;
		if ((family->is_exact || samples >= LEAST_SAMPLES) &&
		    !array_append(findings, finding_for(comparison, subject, family->metric)))
			return false;
	}
	qsort(&findings->items[family->first + 1], findings->count - family->first - 1,
	      sizeof(*findings->items), compare_heat);
	return true;
}

static double least_impact(const struct family *family, const struct finding *finding)
{
	const struct comparison *comparison = family->comparison;
	const struct subject *subject = &comparison->index.subjects.items[finding->subject];

	if (!subject->object)
		return 0;
	return family->is_exact && builds_of(&comparison->builds, subject)->is_system_library
		       ? LEAST_LIBRARY_IMPACT
		       : LEAST_IMPACT;
}

/*
 * Shares out the significance level (a weighted Bonferroni test). Of the functions' part, half goes
 * by their share of the samples, and half in equal parts.
 */
static void measure_differences(const struct family *family)
{
	finding_list *findings = &family->comparison->findings;
	double functions = (double)(findings->count - family->first - 1), whole = 0;

	for (size_t i = family->first; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];
		double part = i == family->first ? WHOLE_PROGRAM_LEVEL
						 : (1 - WHOLE_PROGRAM_LEVEL) *
							   (heat_of(finding) + 1 / functions) / 2;
		const double *values = finding->difference.values;
		double weight =
			metric_is_mean(family->metric) && i > family->first ? heat_of(finding) : 1;
		struct run_sums sides[SIDE_COUNT];

		sum_runs(family->comparison, finding->subject, family->metric, sides);
		finding->difference = difference_of(sides, family->level * part);
		if (i == family->first)
			whole = (values[BASE] + values[NEW]) / 2;
		finding->impact = whole != 0 ? weight * (values[NEW] - values[BASE]) / whole : 0;
		finding->least_change =
			fmax(least_visible_rise(&finding->difference),
			     least_impact(family, finding) * whole / (weight * values[BASE]));
	}
}

/*
 * Estimates how much slower the machine was on one side. A slower machine slows all functions, so
 * this takes the slowdown that even the least changed quarter shows.
 */
static bool find_drift(const struct family *family, enum side slower, double *drift)
{
	const finding_list *findings = &family->comparison->findings;
	sort_list ratios = { 0 };
	double left = 0;
	bool ok = true;

	for (size_t i = family->first + 1; ok && i < findings->count; i++) {
		const struct difference *difference = &findings->items[i].difference;
		double ratio = difference->values[slower] / difference->values[!slower] *
			       (1 + sqrt(difference->sampling_variance));

		left += heat_of(&findings->items[i]) / DRIFT_QUANTILE;
		ok = array_append(&ratios,
				  ((struct sort_item){
					  .key = (uint64_t)(fmin(ratio, MOST_DRIFT) * UINT32_MAX),
					  .value = i }));
	}
	ok = ok && sort_items(ratios.items, ratios.count);
	*drift = MOST_DRIFT;
	for (size_t i = 0; ok && i < ratios.count && left > 0; i++) {
		*drift = fmax((double)ratios.items[i].key / UINT32_MAX, 1);
		left -= heat_of(&findings->items[ratios.items[i].value]);
	}
	array_free(&ratios);
	return ok;
}

/* `drifts` has, for each side, the factor by which a slower machine may have inflated its value. */
static enum verdict verdict_on(const struct difference *difference, double threshold,
			       const double drifts[SIDE_COUNT])
{
	enum side greater = difference->values[NEW] > difference->values[BASE] ? NEW : BASE;
	double change =
		difference->values[greater] / drifts[greater] - difference->values[!greater];

	if (change <= difference->margin || change <= threshold * difference->values[BASE])
		return VERDICT_UNCLEAR;
	return greater == NEW ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}

static const double no_drifts[SIDE_COUNT] = { 1, 1 };

bool subject_is_in_loader(const struct subject *subject)
{
	return subject->object &&
	       (strncmp(subject->object, "ld-", strlen("ld-")) == 0 ||
		strcmp(subject->object, "ld.so") == 0 ||
		(subject->function && strcmp(subject->function, "__tunables_init") == 0));
}

double start_up_allowance(enum metric metric)
{
	if (metric == METRIC_MODELLED_CYCLES)
		return LOADER_CYCLES;
	return metric == METRIC_INSTRUCTIONS ? LOADER_INSTRUCTIONS : LOADER_BRANCHES;
}

/* Two standard deviations of the difference of two Poisson counts. */
double chance_in_predictor(const double mispredicts[SIDE_COUNT])
{
	double most = 2 * sqrt(mispredicts[BASE] + mispredicts[NEW]);

	return MISPREDICT_CYCLES * within_allowance(mispredicts[NEW] - mispredicts[BASE], most);
}

enum verdict exact_verdict(const struct comparison *comparison, const struct difference *difference,
			   double threshold, double excused)
{
	enum verdict verdict = verdict_on(difference, threshold, no_drifts);
	struct difference other = *difference;

	other.values[NEW] -= excused;
	if (verdict_on(&other, threshold, no_drifts) != verdict ||
	    (verdict == VERDICT_IMPROVED && comparison_has_short_run(comparison)))
		return VERDICT_UNCLEAR;
	return verdict;
}

void doubt_rise_within_spread(struct comparison *comparison, const char *name,
			      const struct difference *difference, double threshold)
{
	double change = difference->values[NEW] - difference->values[BASE];

	if (!comparison->doubt && change > threshold * difference->values[BASE] &&
	    change <= difference->margin)
		add_doubt(
			comparison,
			"%s rose by %.1f%%, but its runs differ too much to be sure; record more, "
			"or make them repeat",
			name, 100 * change / difference->values[BASE]);
}

/*
 * The part of a subject's change that different environment variables alone could cause, through
 * the work of the dynamic loader.
 */
static double change_in_start_up(const struct family *family, uint32_t number)
{
	const struct comparison *comparison = family->comparison;
	const struct subject *subjects = comparison->index.subjects.items;
	double most = start_up_allowance(family->metric);
	uint32_t first = subjects[number].object ? number : 0;
	size_t end = subjects[number].object ? number + 1 : comparison->index.subjects.count;
	struct run_sums sides[SIDE_COUNT];
	double change = 0;

	if (!family->is_exact || !metric_is_total(family->metric))
		return 0;
	for (uint32_t i = first; i < end; i++)
		if ((i == number || subjects[i].total == number) &&
		    subject_is_in_loader(&subjects[i]) &&
		    sum_runs(comparison, i, family->metric, sides))
			change += sides[NEW].mean - sides[BASE].mean;
	return within_allowance(change, most);
}

static bool is_excused(const struct family *family, const struct finding *finding)
{
	const struct comparison *comparison = family->comparison;
	struct difference other = finding->difference;
	struct run_sums sides[SIDE_COUNT];

	other.values[NEW] -= change_in_start_up(family, finding->subject);
	if (fabs(finding->impact) < least_impact(family, finding) ||
	    verdict_on(&other, comparison->threshold, no_drifts) != finding->verdict)
		return true;
	/* What follows goes by totals. */
	if (comparison_is_of_intervals(comparison))
		return false;
	/* A short run skipped work, so its lower values are not an improvement. */
	if (finding->verdict == VERDICT_IMPROVED && comparison_has_short_run(comparison) &&
	    (metric_is_total(family->metric) || !comparison->metrics))
		return true;
	if (family->metric != METRIC_SHARE ||
	    (comparison->metrics && comparison_has_short_run(comparison)))
		return false;
	/* A change of share is excused if the function's own event count has not changed. */
	sum_runs(comparison, finding->subject, METRIC_EVENTS, sides);
	other = difference_of(sides, family->level);
	return verdict_on(&other, comparison->threshold, no_drifts) == VERDICT_UNCLEAR;
}

/* With one run a side, a timer cannot tell a slower program from a slower machine. */
static bool allow_for_machine(const struct family *family, double drifts[SIDE_COUNT])
{
	struct comparison *comparison = family->comparison;
	const struct pebt_event *event = comparison->events.items[family->event].event;
	const struct difference *whole = &comparison->findings.items[family->first].difference;

	if (family->metric != METRIC_EVENTS || !event_counts_time(event) ||
	    comparison->runs.count != SIDE_COUNT)
		return true;
	if (!find_drift(family, BASE, &drifts[BASE]) || !find_drift(family, NEW, &drifts[NEW]))
		return false;
	if (verdict_on(whole, comparison->threshold, no_drifts) == VERDICT_REGRESSED &&
	    verdict_on(whole, comparison->threshold, drifts) != VERDICT_REGRESSED)
		add_doubt(comparison,
			  "nearly all functions took more %s, which one run a side cannot tell "
			  "from a slower machine; several runs can",
			  event_label(event));
	else
		add_caveat(comparison,
			   "%s measures the machine too, so a change of up to %.0f%% that nearly "
			   "all functions share is not blamed on them",
			   event_label(event), 100 * (MOST_DRIFT - 1));
	return true;
}

/*
 * Adds a doubt if the libraries that are left out do more work. Their new build may be the cause,
 * but so may the program.
 */
static void check_left_out(const struct family *family)
{
	struct comparison *comparison = family->comparison;
	uint32_t left_out = comparison->events.items[family->event].left_out;
	double compared = comparison->findings.items[family->first].difference.values[BASE], rise;
	struct run_sums sides[SIDE_COUNT];
	struct difference difference;

	if (comparison->doubt || !metric_is_total(family->metric) ||
	    !sum_runs(comparison, left_out, family->metric, sides) || sides[NEW].samples == 0)
		return;
	difference = difference_of(sides, family->level);
	rise = difference.values[NEW] - difference.values[BASE] -
	       change_in_start_up(family, left_out);
	if (rise > difference.margin &&
	    rise > comparison->threshold * (compared + difference.values[BASE]))
		add_doubt(comparison,
			  "the libraries that are not compared do %.0f%% more of the program's "
			  "work; record the base again beside them",
			  100 * rise / (compared + difference.values[BASE]));
}

static bool give_verdicts(const struct family *family)
{
	struct comparison *comparison = family->comparison;
	double drifts[SIDE_COUNT] = { 1, 1 };
	struct finding *whole;

	if (!allow_for_machine(family, drifts))
		return false;
	for (size_t i = family->first; i < comparison->findings.count; i++) {
		struct finding *finding = &comparison->findings.items[i];

		finding->is_evidence = family->is_evidence;
		if (family->is_evidence ||
		    (i > family->first && finding_goes_by_blames(comparison, finding)))
			continue;
		finding->verdict = verdict_on(&finding->difference, comparison->threshold, drifts);
		if (finding->verdict && is_excused(family, finding))
			finding->verdict = VERDICT_UNCLEAR;
	}
	if (!family->is_evidence)
		check_left_out(family);
	whole = &comparison->findings.items[family->first];
	return !finding_goes_by_blames(comparison, whole) || find_blames(comparison, whole);
}

/* A function that only began to fault pages, say, is not new. */
static bool is_seen_under_any_event(const struct comparison *comparison, uint32_t number,
				    enum side side)
{
	for (uint32_t event = 0; event < comparison->events.count; event++) {
		uint32_t other = code_index_under(&comparison->index, number + 1, event);

		if (other != KEY_NONE && comparison->index.subjects.items[other].is_seen[side])
			return true;
	}
	return false;
}

static bool list_unmatched(struct comparison *comparison)
{
	for (uint32_t number = 0; number < comparison->index.subjects.count; number++) {
		const struct subject *subject = &comparison->index.subjects.items[number];
		enum side side = subject->is_seen[NEW] ? NEW : BASE;
		struct run_sums sides[SIDE_COUNT];

		if (subject->is_seen[side] && !is_seen_under_any_event(comparison, number, !side) &&
		    subject_is_compared(comparison, number) &&
		    event_is_in_all_runs(comparison, subject->event) &&
		    sum_runs(comparison, number, METRIC_EVENTS, sides) &&
		    (event_is_exact_in_all_runs(comparison, subject->event) ||
		     sides[side].samples * fmin(sides[!side].effort / sides[side].effort, 1) >=
			     LEAST_TO_LIST) &&
		    !array_append(&comparison->only_in[side],
				  finding_for(comparison, number, METRIC_SHARE)))
			return false;
	}
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		array_sort(&comparison->only_in[side], compare_heat);
	return true;
}

bool test_subjects(struct comparison *comparison)
{
	double families = 0;

	for (uint32_t event = 0; event < comparison->events.count; event++)
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			families += metric_is_tested(comparison, event, metric) &&
				    !metric_is_evidence(comparison, event, metric);
	for (uint32_t event = 0; event < comparison->events.count; event++) {
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
			struct family family = { .comparison = comparison,
						 .event = event,
						 .metric = metric,
						 .first = comparison->findings.count };

			if (!metric_is_tested(comparison, event, metric))
				continue;
			family.level = FAMILY_LEVEL / fmax(families, 1);
			family.is_exact = event_is_exact_in_all_runs(comparison, event);
			family.is_evidence = metric_is_evidence(comparison, event, metric);
			if (!list_subjects(&family))
				return false;
			measure_differences(&family);
			if (!give_verdicts(&family))
				return false;
		}
	}
	return list_unmatched(comparison);
}
