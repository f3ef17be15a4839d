/* SPDX-License-Identifier: MIT */
/* Judges each region of exact runs, with those nested in it, for one entry. */
#include <math.h>

#include "compare/steps.h"
#include "symbols/names/function_names.h"

struct region_total {
	double amount, start_up; /* the second is the dynamic loader's part */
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

	array_each (run, &comparison->runs) {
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

void weigh_regions(const struct comparison *comparison, const struct run *run, uint32_t benchmark,
		   double scale, double *weights)
{
	if (benchmark != KEY_NONE)
		scale /= fmax(entries_of(comparison, run, benchmark), 1);
	for (uint32_t region = 0; region <= run->recording->region_count; region++)
		weights[run->first_region + region] =
			(benchmark == KEY_NONE
				 ? !is_set_apart(comparison, run, region)
				 : is_in_benchmark(comparison, run, region, benchmark))
				? scale
				: 0;
}

static void sum_regions(const struct comparison *comparison, const struct work *work,
			region_totals *totals)
{
	array_each (count, &work->counts) {
		uint32_t subject = work->frames.items[count->frame].subject;

		if (count->metric != comparison->blamed_metric)
			continue;
		totals->items[count->region].amount += count->amount;
		if (subject != KEY_NONE &&
		    subject_is_in_loader(&comparison->index.subjects.items[subject]))
			totals->items[count->region].start_up += count->amount;
	}
}

static void judge_benchmark(struct comparison *comparison, uint32_t number,
			    const region_totals *totals)
{
	struct benchmark *benchmark = &comparison->benchmarks.items[number];
	struct run_sums sides[SIDE_COUNT] = { 0 };
	double start_up = 0, most;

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
			start_up += (run->side == NEW ? 1 : -1) * total->start_up / entries / runs;
		}
		run_sums_add(&sides[run->side], exact_estimate(amount / entries));
		benchmark->entries[run->side] += entries / runs;
	}
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		benchmark->is_in[side] = sides[side].runs == (double)comparison->run_counts[side];
		benchmark->difference.values[side] = sides[side].runs > 0 ? sides[side].mean : NAN;
	}
	if (!benchmark->is_in[BASE] || !benchmark->is_in[NEW])
		return;
	benchmark->difference =
		difference_of(sides, FAMILY_LEVEL / (double)comparison->benchmarks.count);
	doubt_rise_within_spread(comparison, benchmark->name, &benchmark->difference,
				 benchmark->threshold);
	most = start_up_allowance(comparison->blamed_metric) / benchmark->entries[NEW];
	benchmark->verdict = exact_verdict(comparison, &benchmark->difference, benchmark->threshold,
					   fmax(-most, fmin(start_up, most)));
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

bool judge_benchmarks(struct comparison *comparison, struct finding *whole)
{
	region_totals totals = { 0 };
	struct difference rest = whole->difference;

	if (!array_reset(&totals, comparison->region_benchmarks.count))
		return false;
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		sum_regions(comparison, &comparison->work[side], &totals);
	for (uint32_t i = 0; i < comparison->benchmarks.count; i++)
		judge_benchmark(comparison, i, &totals);
	rest.values[NEW] -= change_set_apart(comparison, &totals);
	if (exact_verdict(comparison, &rest, comparison->threshold, 0) != whole->verdict)
		whole->verdict = VERDICT_UNCLEAR;
	doubt_rise_within_spread(comparison, "the whole", &rest, comparison->threshold);
	array_free(&totals);
	return true;
}
