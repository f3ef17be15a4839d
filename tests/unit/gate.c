/* SPDX-License-Identifier: MIT */
/* How often a comparison is right, over seeded runs of a made-up program with ten functions. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "../support/random.h"
#include "../support/tap.h"
#include "compare/comparison.h"
#include "format/write/writer.h"
#include "model/events.h"

enum {
	FUNCTIONS = 10,
	FUNCTION_SIZE = 0x100,
	BRANCHES = 4, /* in each */
	DEPTH = 8,
	PERIOD = 1000,
	MOST_RUNS = 5,
	CHANGED = 3, /* the function, and the branch in it */
};

/* Zeroed but for `samples`, it is the base, sampled by cycles. */
struct program {
	double samples;
	double one_rise, all_rise, others_rise, mispredicts_rise, latency_rise;
	double run_noise; /* the most by which a whole run is faster or slower */
	unsigned added_cycles, period_scale;
	bool has_stacks, is_timer;
};

static uint64_t random_state;
static struct comparison comparison;

static double uniform(void)
{
	return (random_below(&random_state, UINT32_MAX) + 0.5) / UINT32_MAX;
}

/* A stack's entries share their luck, as those of one turn of a real loop do. */
static void fill_stack(const struct program *program, unsigned function,
		       const struct pebt_mapping *mapping, struct pebt_branch *branches)
{
	double luck = 2 * uniform();

	for (unsigned age = 0; age < DEPTH; age++) {
		unsigned branch = (DEPTH - 1 - age) % BRANCHES;
		bool is_changed = function == CHANGED && branch == CHANGED;
		uint64_t from = function * FUNCTION_SIZE + 0x20 * (branch + 1);
		uint64_t cycles =
			5 + (uint64_t)(10 * luck) + (is_changed ? program->added_cycles : 0);
		bool is_wrong =
			uniform() < luck * (0.05 + (is_changed ? program->mispredicts_rise : 0));

		branches[age] = (struct pebt_branch){
			from, branch + 1 < BRANCHES ? from + 8 : (uint64_t)function * FUNCTION_SIZE,
			cycles << PEBT_BRANCH_CYCLES_SHIFT |
				(is_wrong ? PEBT_BRANCH_MISPREDICTED : PEBT_BRANCH_PREDICTED),
			mapping, mapping
		};
	}
}

static void write_samples(struct pebt_writer *writer, const struct program *program)
{
	const struct pebt_mapping mapping = { 0, (uint64_t)FUNCTIONS * FUNCTION_SIZE, 0, 1 };
	uint64_t scale = program->period_scale ? program->period_scale : 1;
	double speed = (1 + program->all_rise) * (1 + program->run_noise * (2 * uniform() - 1));
	struct pebt_branch branches[DEPTH];

	for (unsigned function = 0; function < FUNCTIONS; function++) {
		bool is_changed = function == CHANGED;
		double left = program->samples / FUNCTIONS / (double)scale * speed *
			      (1 + (is_changed ? program->one_rise : program->others_rise));

		while ((left += log(uniform())) > 0) {
			const struct pebt_sample sample = {
				sizeof(sample),
				.has = PEBT_HAS_IP | PEBT_HAS_PERIOD |
				       (program->has_stacks ? PEBT_HAS_LATENCY : 0),
				.ip = (uint64_t)function * FUNCTION_SIZE,
				&mapping,
				PERIOD * scale,
				branches,
				.branch_count = program->has_stacks ? DEPTH : 0,
				.latency =
					(uint64_t)(5 -
						   50 * log(uniform()) *
							   (1 + is_changed * program->latency_rise))
			};

			if (program->has_stacks)
				fill_stack(program, function, &mapping, branches);
			CHECK_EQUAL(writer_put_sample(writer, &sample, NULL), 0);
		}
	}
}

static void write_run(const struct program *program, const char *path, uint8_t id)
{
	static const char *const names[FUNCTIONS] = { "f0", "f1", "f2", "changed", "f4",
						      "f5", "f6", "f7", "f8",      "f9" };
	const struct pebt_event event = { sizeof(event), "event",
					  .type = program->is_timer ? EVENT_TYPE_SOFTWARE
								    : EVENT_TYPE_HARDWARE,
					  .branch_source = PEBT_BRANCHES_STACK, BRANCH_FILTER_ANY },
				*events[] = { &event };
	const struct pebt_recording recording = { sizeof(recording), .id = { id }, .events = events,
						  1 };
	const struct pebt_object object = { sizeof(object), "/none/program" };
	struct symbol symbols[FUNCTIONS];
	struct pebt_writer *writer;

	for (uint64_t i = 0; i < FUNCTIONS; i++)
		symbols[i] = (struct symbol){ { i * FUNCTION_SIZE, FUNCTION_SIZE }, names[i] };
	CHECK_EQUAL(pebt_writer_open(path,
				     &(struct pebt_writer_options){
					     sizeof(struct pebt_writer_options), 1, -5 },
				     &writer, NULL),
		    0);
	CHECK_EQUAL(pebt_writer_set_recording(writer, &recording, NULL), 0);
	CHECK_EQUAL(pebt_writer_add_object(writer, &object, NULL), 1);
	write_samples(writer, program);
	CHECK_EQUAL(writer_add_contents(writer, 1,
					&(struct contents){ .symbols = { symbols, FUNCTIONS } },
					NULL),
		    0);
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
}

static void forget(void)
{
	comparison_free(&comparison);
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		pebt_query_close(comparison.queries[side]);
}

/* Gives the number of regressions. */
static size_t compare(struct program new, int runs, unsigned metrics)
{
	const struct program base = { new.samples, .run_noise = new.run_noise,
				      .has_stacks = new.has_stacks, new.is_timer };
	const struct pebt_query_options options = { sizeof(options), .threads = 1 };
	char names[2 * MOST_RUNS][256];
	const char *paths[2 * MOST_RUNS];

	forget();
	comparison = (struct comparison){ .threshold = 0.05, .metrics = metrics };
	for (int run = 0; run < 2 * runs; run++) {
		snprintf(names[run], sizeof(*names), "%s.%d", scratch_path(), run);
		write_run(run < runs ? &base : &new, paths[run] = names[run], (uint8_t)(run + 1));
	}
	CHECK_EQUAL(pebt_query_open(paths, (size_t)runs, &options, &comparison.queries[BASE], NULL),
		    0);
	CHECK_EQUAL(pebt_query_open(paths + runs, (size_t)runs, &options, &comparison.queries[NEW],
				    NULL),
		    0);
	CHECK_EQUAL(comparison_make(&comparison, NULL), 0);
	for (int run = 0; run < 2 * runs; run++)
		unlink(paths[run]);
	return comparison.regressions.count;
}

static bool worst_is(const char *function, enum metric metric)
{
	const struct finding *worst = comparison.regressions.items;

	return comparison.regressions.count && worst->metric == metric &&
	       strcmp(subject_name(&comparison, worst->subject), function) == 0;
}

static void a_function_30_percent_costlier_is_named_first(void)
{
	int named = 0;

	for (int trial = 0; trial < 100; trial++)
		named += compare((struct program){ 20000, 0.3, .is_timer = trial % 2 }, 1, 0) &&
			 worst_is("changed", METRIC_EVENTS);
	printf("# in %d of 100 trials\n", named);
	CHECK(named >= 95);
}

static void no_change_raises_no_alarm(void)
{
	int alarms = 0;

	for (int trial = 0; trial < 100; trial++)
		alarms += compare((struct program){ 2000, .period_scale = trial % 2 ? 20 : 1,
						    .has_stacks = true },
				  1, 0) ||
			  comparison.improvements.count;
	CHECK(alarms <= 1);
}

static void a_rise_in_a_mean_is_traced_to_its_place(void)
{
	const uint64_t branch = 0x20 * (uint64_t)(CHANGED + 1);

	CHECK(compare((struct program){ 20000, .mispredicts_rise = 0.1, .has_stacks = true }, 1,
		      0));
	CHECK(worst_is("changed", METRIC_MISPREDICT_RATE));
	CHECK_EQUAL(
		part_position_of(&comparison.index, comparison.regressions.items->cause.parts[NEW])
			.offset,
		branch);
	CHECK(fabs(comparison.regressions.items->cause.values[NEW] - 0.15) < 0.02);
	CHECK_EQUAL(
		compare((struct program){ 20000, .added_cycles = 20, .has_stacks = true }, 1, 0),
		1);
	CHECK(worst_is("changed", METRIC_CYCLES));
	CHECK_EQUAL(
		part_position_of(&comparison.index, comparison.regressions.items->cause.parts[NEW])
			.offset,
		branch - 0x18);
	CHECK(compare((struct program){ 20000, .latency_rise = 0.4, .has_stacks = true }, 1, 0));
	CHECK(worst_is("changed", METRIC_LATENCY));
}

static void a_program_that_is_slower_everywhere_regresses(void)
{
	CHECK(compare((struct program){ 20000, .all_rise = 0.1 }, 1, 0));
	CHECK_EQUAL(comparison.findings.items->verdict, VERDICT_REGRESSED);
	CHECK_EQUAL(compare((struct program){ 20000, .all_rise = 0.2, .is_timer = true }, 1, 0), 0);
	CHECK(comparison.doubt);
	CHECK(compare((struct program){ 20000, .all_rise = 0.4, .is_timer = true }, 1, 0));
	CHECK(compare((struct program){ 20000, .all_rise = 0.2, .is_timer = true }, MOST_RUNS, 0));
}

static void no_function_regresses_because_others_improved(void)
{
	CHECK_EQUAL(compare((struct program){ 20000, .others_rise = -0.5 }, 1, 0), 0);
	CHECK_EQUAL(comparison.improvements.count, FUNCTIONS);
	CHECK_EQUAL(compare((struct program){ 20000, .others_rise = -0.5 }, 1, 1U << METRIC_SHARE),
		    0);
	CHECK_EQUAL(compare((struct program){ 20000, 0.5 }, 1, 1U << METRIC_SHARE), 1);
}

static void several_runs_cover_the_spread_between_them(void)
{
	int alarms = 0;

	for (int trial = 0; trial < 50; trial++)
		alarms += compare((struct program){ 5000, .run_noise = 0.3 }, MOST_RUNS, 0) > 0;
	CHECK(alarms <= 1);
	CHECK(comparison_is_blind(&comparison));
	CHECK(compare((struct program){ 5000, 1, .run_noise = 0.1 }, MOST_RUNS, 0) &&
	      worst_is("changed", METRIC_EVENTS));
	CHECK(compare((struct program){ 20000, 0.3 }, 3, 0) && worst_is("changed", METRIC_EVENTS));
}

static void it_knows_how_much_it_could_see(void)
{
	double rise;
	int seen = 0;
	double needed;

	compare((struct program){ 1000 }, 1, 0);
	CHECK(comparison_is_blind(&comparison));
	compare((struct program){ 5000 }, 1, 0);
	CHECK(!comparison_is_blind(&comparison));
	needed = comparison.sensitivity.samples_needed;
	/* A rise of just that size is seen half of the time. */
	rise = comparison.sensitivity.least_rise;
	for (int trial = 0; trial < 40; trial++)
		seen += compare((struct program){ 5000, rise }, 1, 0) &&
			worst_is("changed", METRIC_EVENTS);
	CHECK(seen >= 10 && seen <= 30);
	compare((struct program){ needed }, 1, 0);
	CHECK(fabs(comparison.sensitivity.least_rise - 0.05) < 0.005);
	forget();
}

/* From published tables of the normal and of Student's distribution. */
static void critical_values_are_those_of_the_tables(void)
{
	static const double at_one_in_1000[][2] = { { 0, 3.291 },  { 1, 636.619 }, { 2, 31.599 },
						    { 3, 12.924 }, { 8, 5.041 },   { 15, 4.073 },
						    { 120, 3.373 } };

	for (size_t i = 0; i < COUNT_OF(at_one_in_1000); i++)
		CHECK(fabs(critical_value(0.001, (unsigned)at_one_in_1000[i][0]) -
			   at_one_in_1000[i][1]) < 0.001);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(critical_values_are_those_of_the_tables),
		TEST(a_function_30_percent_costlier_is_named_first),
		TEST(no_change_raises_no_alarm),
		TEST(a_rise_in_a_mean_is_traced_to_its_place),
		TEST(a_program_that_is_slower_everywhere_regresses),
		TEST(no_function_regresses_because_others_improved),
		TEST(several_runs_cover_the_spread_between_them),
		TEST(it_knows_how_much_it_could_see),
	};

	return RUN_TESTS(tests);
}
