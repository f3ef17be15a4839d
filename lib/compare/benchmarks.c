/* SPDX-License-Identifier: MIT */
/* Judges each region of exact runs, with those nested in it, for one entry. */
#include <math.h>

#include "compare/steps.h"
#include "symbols/names/function_names.h"

struct region_total {
	double amount, start_up; /* the second is the dynamic loader's part */
	double instructions, mispredicts;
	bool has_changed_code, has_one_sided_code; /* the second ran on one side only */
};

typedef ARRAY(struct region_total) region_totals;

static bool name_regions(struct comparison *comparison, struct run *run, struct string_table *names)
{
	u32_array *benchmarks = &comparison->region_benchmarks;

	run->first_region = (uint32_t)benchmarks->count;
	if (!array_append(benchmarks, KEY_NONE))
		return false;
	for (uint32_t i = 0; i < run->recording->region_count; i++) {
		const struct pebt_region *region = run->recording->regions[i];
		uint32_t number = KEY_NONE;

		if (run_entered_region(run, region)) {
			number = string_table_add(names, region->name);
			if (number == KEY_NONE ||
			    !array_extend(&comparison->benchmarks, number + 1))
				return false;
			comparison->benchmarks.items[number].name = region->name;
		}
		if (!array_append(benchmarks, number))
			return false;
	}
	return true;
}

static void choose_threshold(struct comparison *comparison, struct benchmark *benchmark)
{
	benchmark->threshold = comparison->threshold;
	array_each (rule, &comparison->threshold_rules) {
		if (function_matches(rule->pattern, benchmark->name, benchmark->name)) {
			benchmark->threshold = rule->threshold;
			rule->is_used = true;
		}
	}
}

bool list_benchmarks(struct comparison *comparison)
{
	struct string_table names = { 0 };
	bool ok = true, is_known = true;

	comparison->is_suite = true;
	array_each (run, &comparison->runs) {
		comparison->is_suite &= run_is_of_suite(run);
		ok = ok && name_regions(comparison, run, &names);
		is_known &= !run_predates_regions(run);
	}
	if (!is_known)
		comparison->benchmarks.count = 0;
	array_each (benchmark, &comparison->benchmarks)
		choose_threshold(comparison, benchmark);
	string_table_free(&names);
	return ok;
}

static bool is_in_benchmark(const struct comparison *comparison, const struct run *run,
			    uint32_t region, uint32_t benchmark)
{
	for (; region; region = region_parent(run->recording, region))
		if (comparison->region_benchmarks.items[run->first_region + region] == benchmark)
			return true;
	return false;
}

/* An entry from within itself is a part of the outer one. */
static double entries_of(const struct comparison *comparison, const struct run *run,
			 uint32_t benchmark)
{
	double entries = 0;

	for (uint32_t region = 1; region <= run->recording->region_count; region++)
		if (comparison->region_benchmarks.items[run->first_region + region] == benchmark &&
		    !is_in_benchmark(comparison, run, region_parent(run->recording, region),
				     benchmark))
			entries += (double)run->recording->regions[region - 1]->entries;
	return entries;
}

/* A benchmark that is allowed more than the whole is would otherwise fail through that. */
static bool is_set_apart(const struct comparison *comparison, const struct run *run,
			 uint32_t region)
{
	for (; region; region = region_parent(run->recording, region)) {
		uint32_t number = comparison->region_benchmarks.items[run->first_region + region];

		if (number < comparison->benchmarks.count &&
		    comparison->benchmarks.items[number].threshold > comparison->threshold)
			return true;
	}
	return false;
}

/* A suite's regions do not nest. One that a side lacks has nothing to be compared with. */
static double weight_in_whole(const struct comparison *comparison, const struct run *run,
			      uint32_t region)
{
	uint32_t number = comparison->region_benchmarks.items[run->first_region + region];

	if (!comparison->is_suite)
		return 1;
	return number != KEY_NONE && benchmark_is_in_both(&comparison->benchmarks.items[number])
		       ? 1 / (double)run->recording->regions[region - 1]->entries
		       : 0;
}

void weigh_regions(const struct comparison *comparison, const struct run *run, uint32_t benchmark,
		   double scale, double *weights)
{
	if (benchmark != KEY_NONE)
		scale /= fmax(entries_of(comparison, run, benchmark), 1);
	for (uint32_t region = 0; region <= run->recording->region_count; region++)
		weights[run->first_region + region] =
			scale * (benchmark != KEY_NONE
					 ? is_in_benchmark(comparison, run, region, benchmark)
				 : is_set_apart(comparison, run, region)
					 ? 0
					 : weight_in_whole(comparison, run, region));
}

static void add_side(const struct comparison *comparison, const struct work *work,
		     enum metric metric, region_totals *totals)
{
	array_each (count, &work->counts) {
		uint32_t number = work->frames.items[count->frame].subject;
		const struct subject *subject =
			number == KEY_NONE ? NULL : &comparison->index.subjects.items[number];
		struct region_total *total = &totals->items[count->region];

		if (count->metric == METRIC_INSTRUCTIONS)
			total->instructions += count->amount;
		if (count->metric == METRIC_MODELLED_MISPREDICTS &&
		    metric == METRIC_MODELLED_CYCLES)
			total->mispredicts += count->amount;
		if (count->metric != metric)
			continue;
		total->amount += count->amount;
		if (subject && subject_is_in_loader(subject))
			total->start_up += count->amount;
		if (!subject || !subject->function)
			continue;
		total->has_changed_code |= subject->code == CODE_CHANGED;
		total->has_one_sided_code |= subject->is_seen[BASE] != subject->is_seen[NEW];
	}
}

static bool sum_regions(const struct comparison *comparison, enum metric metric,
			region_totals *totals)
{
	if (!array_reset(totals, comparison->region_benchmarks.count))
		return false;
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		add_side(comparison, &comparison->work[side], metric, totals);
	return true;
}

/*
 * Whether a benchmark did the same work, and so few cycles differ that earlier ones may be why. In
 * many iterations, another function may also run once by chance, as when a lock is contended.
 */
static bool is_only_disturbed(const struct comparison *comparison, uint32_t number,
			      const region_totals *totals)
{
	const struct benchmark *benchmark = &comparison->benchmarks.items[number];
	const double *cycles = benchmark->difference.values;
	double instructions[SIDE_COUNT] = { 0 },
	       iterations = fmin(benchmark->entries[BASE], benchmark->entries[NEW]);

	if (!comparison->is_suite || comparison->blamed_metric != METRIC_MODELLED_CYCLES ||
	    fabs(cycles[NEW] - cycles[BASE]) * iterations > INHERITED_CYCLES)
		return false;
	array_each (run, &comparison->runs) {
		for (uint32_t region = 1; region <= run->recording->region_count; region++) {
			const struct region_total *total =
				&totals->items[run->first_region + region];

			if (!is_in_benchmark(comparison, run, region, number))
				continue;
			if (total->has_changed_code ||
			    (total->has_one_sided_code && iterations <= 1))
				return false;
			instructions[run->side] += total->instructions *
						   weight_in_whole(comparison, run, region) /
						   (double)comparison->run_counts[run->side];
		}
	}
	return fabs(instructions[NEW] - instructions[BASE]) <=
	       benchmark->threshold * instructions[BASE];
}

static void judge_benchmark(struct comparison *comparison, uint32_t number,
			    const region_totals *totals)
{
	struct benchmark *benchmark = &comparison->benchmarks.items[number];
	struct run_sums sides[SIDE_COUNT] = { 0 };
	double start_up = 0, most, mispredicts[SIDE_COUNT] = { 0 };

	array_each (run, &comparison->runs) {
		double entries = entries_of(comparison, run, number), amount = 0,
		       runs = (double)comparison->run_counts[run->side];

		if (entries == 0)
			continue;
		for (uint32_t region = 1; region <= run->recording->region_count; region++) {
			const struct region_total *total =
				&totals->items[run->first_region + region];

			if (!is_in_benchmark(comparison, run, region, number))
				continue;
			amount += total->amount;
			mispredicts[run->side] += total->mispredicts / entries / runs;
			start_up += (run->side == NEW ? 1 : -1) * total->start_up / entries / runs;
		}
		run_sums_add(&sides[run->side], exact_estimate(amount / entries));
		benchmark->entries[run->side] += entries / runs;
	}
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		benchmark->is_in[side] = sides[side].runs == (double)comparison->run_counts[side];
		benchmark->difference.values[side] = sides[side].runs > 0 ? sides[side].mean : NAN;
	}
	if (!benchmark_is_in_both(benchmark))
		return;
	benchmark->difference =
		difference_of(sides, FAMILY_LEVEL / (double)comparison->benchmarks.count);
	doubt_rise_within_spread(comparison, benchmark->name, &benchmark->difference,
				 benchmark->threshold);
	most = start_up_allowance(comparison->blamed_metric) / benchmark->entries[NEW];
	benchmark->verdict =
		exact_verdict(comparison, &benchmark->difference, benchmark->threshold,
			      within_allowance(start_up, most) + chance_in_predictor(mispredicts));
	if (benchmark->verdict && is_only_disturbed(comparison, number, totals))
		benchmark->verdict = VERDICT_UNCLEAR;
}

static double change_set_apart(const struct comparison *comparison, const region_totals *totals)
{
	double change = 0;

	array_each (run, &comparison->runs)
		for (uint32_t region = 1; region <= run->recording->region_count; region++)
			if (is_set_apart(comparison, run, region))
				change += (run->side == NEW ? 1 : -1) *
					  totals->items[run->first_region + region].amount /
					  (double)comparison->run_counts[run->side];
	return change;
}

/* It gets no verdict, since it cannot rise by more than all of its benchmarks do. */
static void restate_total(const struct comparison *comparison, const region_totals *totals,
			  struct finding *whole)
{
	struct run_sums sides[SIDE_COUNT] = { 0 };

	array_each (run, &comparison->runs) {
		double amount = 0;

		for (uint32_t region = 1; region <= run->recording->region_count; region++)
			amount += totals->items[run->first_region + region].amount *
				  weight_in_whole(comparison, run, region);
		run_sums_add(&sides[run->side], exact_estimate(amount));
	}
	whole->difference = difference_of(sides, FAMILY_LEVEL);
	whole->verdict = VERDICT_UNCLEAR;
	whole->impact = finding_change(whole, 0);
}

bool restate_suite_totals(struct comparison *comparison)
{
	region_totals totals = { 0 };
	bool ok = true;

	array_each (finding, &comparison->findings)
		if (ok && comparison->is_suite && comparison->has_judged_work &&
		    finding->is_evidence && finding->subject == blamed_whole(comparison) &&
		    (ok = sum_regions(comparison, finding->metric, &totals)))
			restate_total(comparison, &totals, finding);
	array_free(&totals);
	return ok;
}

static void judge_suite(struct comparison *comparison, const region_totals *totals,
			struct finding *whole)
{
	restate_total(comparison, totals, whole);
	array_each (benchmark, &comparison->benchmarks)
		if (benchmark_is_in_both(benchmark))
			return;
	add_doubt(comparison, "no benchmark is in all of the traces");
}

static void judge_whole(struct comparison *comparison, const region_totals *totals,
			struct finding *whole)
{
	struct difference rest = whole->difference;
	double mispredicts[SIDE_COUNT] = { 0 };

	array_each (run, &comparison->runs)
		for (uint32_t region = 0; region <= run->recording->region_count; region++)
			mispredicts[run->side] +=
				totals->items[run->first_region + region].mispredicts /
				(double)comparison->run_counts[run->side];
	rest.values[NEW] -= change_set_apart(comparison, totals);
	if (exact_verdict(comparison, &rest, comparison->threshold,
			  chance_in_predictor(mispredicts)) != whole->verdict)
		whole->verdict = VERDICT_UNCLEAR;
	doubt_rise_within_spread(comparison, "the whole", &rest, comparison->threshold);
}

bool judge_benchmarks(struct comparison *comparison, struct finding *whole)
{
	region_totals totals = { 0 };

	if (!sum_regions(comparison, comparison->blamed_metric, &totals))
		return false;
	for (uint32_t i = 0; i < comparison->benchmarks.count; i++)
		judge_benchmark(comparison, i, &totals);
	if (comparison->is_suite)
		judge_suite(comparison, &totals, whole);
	else
		judge_whole(comparison, &totals, whole);
	array_free(&totals);
	return true;
}
