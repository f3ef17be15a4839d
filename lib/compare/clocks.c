/* SPDX-License-Identifier: MIT */
/*
 * Finds programs that choose their work by the clock. When such a one gets slower it does fewer
 * iterations, and so its counts need not rise.
 */
#include <math.h>

#include "base/words.h"
#include "compare/steps.h"

/* Only so much of the work can hide a rise. */
#define LEAST_SHARE 0.1

struct known_harness {
	const char *name, *function; /* the start of a name that only its timing loop has */
	bool is_followed;            /* by `bench` */
};

static const struct known_harness harnesses[] = {
	{ .name = "Google Benchmark",
	  .function = "benchmark::State::StartKeepRunning",
	  .is_followed = true },
	{ .name = "Go's benchmark runner", .function = "testing.(*B).launch", .is_followed = true },
	{ .name = "Catch2", .function = "Catch::RunContext::benchmarkStarting" },
	{ .name = "criterion", .function = "criterion::analysis::" },
	{ .name = "nanobench", .function = "ankerl::nanobench::detail::IterationLogic" },
};

static const char *const clocks[] = {
	"clock_gettime", "__clock_gettime",     "gettimeofday", "__gettimeofday", "getreffort",
	"__getreffort",  "__vdso_gettimeofday", "__vdso_time",  "time.Now",       "time.Since",
};

/* Of one function with all that it calls. */
struct effort {
	double amounts[SIDE_COUNT], calls[SIDE_COUNT];
};

struct watch {
	struct comparison *comparison;
	ARRAY(double) weights, frame_amounts;
	ARRAY(struct effort) functions; /* by subject */
	ARRAY(struct work_count) readings[SIDE_COUNT];
	struct effort whole; /* its calls are those of clocks */
};

static bool is_named(const struct comparison *comparison, uint32_t subject, const char *start)
{
	const char *function =
		subject == KEY_NONE ? NULL : comparison->index.subjects.items[subject].function;

	return function && strncmp(function, start, strlen(start)) == 0;
}

/* As in --benchmark_min_time=100x, or -test.benchtime 100x. */
static bool fixes_iterations(const struct pebt_recording *recording)
{
	struct word rest = word_of(recording->command);

	for (struct word word; (word = word_next(&rest)).size;) {
		struct word option = word_split(&word, '='), after = rest;
		struct word value = word.text ? word : word_next(&after);
		uint64_t count;

		if ((word_take_suffix(&option, "benchmark_min_time") ||
		     word_take_suffix(&option, "benchtime")) &&
		    word_take_suffix(&value, "x") && word_to_number(value, &count))
			return true;
	}
	return false;
}

static const struct known_harness *find_harness(const struct comparison *comparison)
{
	bool is_fixed = true;

	array_each (run, &comparison->runs)
		is_fixed &= comparison->is_suite || fixes_iterations(run->recording);
	for (const struct known_harness *harness = harnesses;
	     harness < harnesses + COUNT_OF(harnesses); harness++)
		for (uint32_t i = 0;
		     !(harness->is_followed && is_fixed) && i < comparison->index.subjects.count;
		     i++)
			if (is_named(comparison, i, harness->function))
				return harness;
	return NULL;
}

/* V8 and Go time their own compiling, collecting and scheduling, and those vary from run to run. */
static bool is_of_runtime(const struct comparison *comparison, uint32_t subject)
{
	return is_named(comparison, subject, "v8::") ||
	       is_named(comparison, subject, "Builtins_") ||
	       is_named(comparison, subject, "runtime.") ||
	       is_named(comparison, subject, "time.now");
}

static bool reads_clock(const struct comparison *comparison, const struct work *work,
			const struct work_frame *frame)
{
	const char *function = frame->subject == KEY_NONE || frame->caller == KEY_NONE
				       ? NULL
				       : comparison->index.subjects.items[frame->subject].function;

	for (size_t i = 0; function && i < COUNT_OF(clocks); i++)
		if (strcmp(function, clocks[i]) == 0)
			return !is_of_runtime(comparison,
					      work->frames.items[frame->caller].subject);
	return false;
}

static bool list_readings(struct watch *watch, enum side side)
{
	const struct work *work = &watch->comparison->work[side];

	array_each (count, &work->counts)
		if (count->calls > 0 &&
		    reads_clock(watch->comparison, work, &work->frames.items[count->frame]) &&
		    !array_append(&watch->readings[side], *count))
			return false;
	return true;
}

static bool add_efforts(struct watch *watch, enum side side)
{
	const struct work *work = &watch->comparison->work[side];
	double *amounts;

	if (!array_reset(&watch->frame_amounts, work->frames.count))
		return false;
	amounts = watch->frame_amounts.items;
	array_each (count, &work->counts) {
		uint32_t subject = work->frames.items[count->frame].subject;
		double weight = watch->weights.items[count->region];

		if (count->metric == watch->comparison->blamed_metric)
			amounts[count->frame] += weight * count->amount;
		if (subject != KEY_NONE)
			watch->functions.items[subject].calls[side] += weight * count->calls;
	}
	for (size_t i = work->frames.count; i-- > 0;) {
		const struct work_frame *frame = &work->frames.items[i];

		*(frame->caller == KEY_NONE ? &watch->whole.amounts[side]
					    : &amounts[frame->caller]) += amounts[i];
		if (frame->subject != KEY_NONE)
			watch->functions.items[frame->subject].amounts[side] += amounts[i];
	}
	return true;
}

static bool has_fewer_dearer_calls(const struct effort *effort, double threshold)
{
	return effort->calls[NEW] > 0 &&
	       effort->calls[NEW] < (1 - threshold / 2) * effort->calls[BASE] &&
	       effort->amounts[NEW] / effort->calls[NEW] >
		       (1 + threshold) * effort->amounts[BASE] / effort->calls[BASE];
}

/* A loop that runs until a time reads the clock less; one that was calibrated calls less. */
static void doubt_efforts(const struct watch *watch, const char *scope)
{
	struct comparison *comparison = watch->comparison;
	const struct effort *whole = &watch->whole;
	double threshold = comparison->threshold;

	if (whole->calls[NEW] > 2 && (whole->calls[NEW] < (1 - threshold) * whole->calls[BASE] ||
				      has_fewer_dearer_calls(whole, threshold))) {
		add_doubt(comparison,
			  "%s reads the clock %.0f times, not %.0f, so it may choose its work by "
			  "the clock; fix its iterations, or name one with --within",
			  scope, whole->calls[NEW], whole->calls[BASE]);
		return;
	}
	array_each (effort, &watch->functions) {
		uint32_t subject = (uint32_t)(effort - watch->functions.items);

		if (effort->amounts[BASE] < LEAST_SHARE * whole->amounts[BASE] ||
		    effort->amounts[NEW] < effort->amounts[BASE] / 2 ||
		    !has_fewer_dearer_calls(effort, threshold) ||
		    is_of_runtime(comparison, subject))
			continue;
		add_doubt(comparison,
			  "%s reads the clock, and makes fewer but dearer calls of %s, so it may "
			  "choose its work by the clock; fix its iterations, or name one with "
			  "--within",
			  scope, subject_name(comparison, subject));
		return;
	}
}

static bool watch_scope(struct watch *watch, uint32_t benchmark, const char *name)
{
	struct comparison *comparison = watch->comparison;

	watch->whole = (struct effort){ 0 };
	array_each (run, &comparison->runs)
		weigh_regions(comparison, run, benchmark,
			      1 / (double)comparison->run_counts[run->side], watch->weights.items);
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		array_each (reading, &watch->readings[side])
			watch->whole.calls[side] +=
				watch->weights.items[reading->region] * reading->calls;
	if (fmin(watch->whole.calls[BASE], watch->whole.calls[NEW]) < 2)
		return true;
	if (!array_reset(&watch->functions, comparison->index.subjects.count) ||
	    !add_efforts(watch, BASE) || !add_efforts(watch, NEW))
		return false;
	doubt_efforts(watch, name);
	return true;
}

static bool watch_scopes(struct watch *watch)
{
	struct comparison *comparison = watch->comparison;
	bool ok = array_reset(&watch->weights, comparison->region_benchmarks.count) &&
		  list_readings(watch, BASE) && list_readings(watch, NEW);

	if (!comparison->benchmarks.count)
		return ok && watch_scope(watch, KEY_NONE, "the program");
	for (uint32_t i = 0; ok && !comparison->doubt && i < comparison->benchmarks.count; i++)
		ok = comparison->benchmarks.items[i].verdict == VERDICT_REGRESSED ||
		     watch_scope(watch, i, comparison->benchmarks.items[i].name);
	return ok;
}

bool doubt_work_by_clock(struct comparison *comparison)
{
	const struct known_harness *harness = find_harness(comparison);
	struct watch watch = { .comparison = comparison };
	bool ok = harness || !comparison->has_judged_work || !comparison->has_callers ||
		  watch_scopes(&watch);

	if (harness)
		add_doubt(
			comparison,
			"%s chooses its iterations by the clock, so a slower build does fewer; %s",
			harness->name,
			harness->is_followed
				? "`pebt bench` counts them, if the harness has its symbols"
				: "docs/benchmarks.md shows how to fix them");
	array_free(&watch.weights);
	array_free(&watch.frame_amounts);
	array_free(&watch.functions);
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		array_free(&watch.readings[side]);
	return ok;
}
