/* SPDX-License-Identifier: MIT */
/* The steps of comparison_make() that have files of their own. */
#ifndef COMPARE_STEPS_H
#define COMPARE_STEPS_H

#include <math.h>

#include "compare/comparison.h"
#include "program/program.h"

typedef ARRAY(bool) subject_marks;

/* After a side's query has run, adds a run for each of its recordings that is selected. */
int add_runs(struct comparison *comparison, enum side side, struct pebt_error *err);

/*
 * Names a run's code, and adds the parts of events and cycles to the index. False when memory runs
 * out.
 */
bool run_survey(struct comparison *comparison, struct run *run);

/*
 * The second pass over a side, which sums the moments of each sample. Call after ranges are matched
 * and choose_subjects() has run.
 */
int measure_runs(struct comparison *comparison, enum side side, struct pebt_error *err);

/* Refuses runs that cannot be compared, and notes what makes the others less alike. */
int check_comparable(struct comparison *comparison, struct pebt_error *err);

/* If intervals are compared, fails for traces or metrics that they cannot be compared by. */
int check_intervals(const struct comparison *comparison, struct pebt_error *err);

/* Gives each subject its total, and so leaves out the system's libraries that differ in build. */
void choose_subjects(struct comparison *comparison);

/*
 * Marks the runs that did not do all their work, or did not record it all. Call after
 * measure_runs().
 */
void find_short_runs(struct comparison *comparison);

/* False if a side has no estimate. */
bool sum_runs(const struct comparison *comparison, uint32_t subject, enum metric metric,
	      struct run_sums sides[SIDE_COUNT]);

/* It has only its shares so far. */
struct finding finding_for(const struct comparison *comparison, uint32_t subject,
			   enum metric metric);

bool event_is_exact_in_all_runs(const struct comparison *comparison, uint32_t event);
bool metric_is_tested(const struct comparison *comparison, uint32_t event, enum metric metric);

/* Whether a tested metric is only shown, since a better one is judged. */
bool metric_is_evidence(const struct comparison *comparison, uint32_t event, enum metric metric);

/* Sets `has_blames` and what goes with it. Call before the second pass. */
void choose_blamed_metric(struct comparison *comparison);

/* Says why the blames go by less than they might. */
void note_what_is_judged(struct comparison *comparison);

/* Has the second pass over a side fill its `work`. Call after list_benchmarks(). */
int work_join(struct comparison *comparison, enum side side, struct pebt_error *err);

/* How much of a metric a larger environment can cost the dynamic loader. */
double start_up_allowance(enum metric metric);

/* As much of a change, in either direction, as an allowance covers. */
static inline double within_allowance(double change, double allowance)
{
	return fmax(-allowance, fmin(change, allowance));
}

/*
 * The modelled cycles of a change in mispredicts that may be mere chance: any edit changes which
 * branches share entries of the predictor.
 */
double chance_in_predictor(const double mispredicts[SIDE_COUNT]);

bool subject_is_in_loader(const struct subject *subject);

/* The verdict on a total of exact runs. It must also hold without the excused change. */
enum verdict exact_verdict(const struct comparison *comparison, const struct difference *difference,
			   double threshold, double excused);

/* A rise that one run a side would have failed does not pass because there are more. */
void doubt_rise_within_spread(struct comparison *comparison, const char *name,
			      const struct difference *difference, double threshold);

/* These give false when memory runs out. */

bool list_benchmarks(struct comparison *comparison);
bool work_name_frames(struct comparison *comparison, enum side side);

/*
 * It also takes back a verdict on the whole that only the benchmarks which are allowed more have
 * caused.
 */
bool judge_benchmarks(struct comparison *comparison, struct finding *whole);

/* Gives the totals that are only evidence the meaning that the judged one has in a suite. */
bool restate_suite_totals(struct comparison *comparison);

/* Call after test_subjects(). */
bool doubt_work_by_clock(struct comparison *comparison);

/* Judges the benchmarks and the user's functions, given the verdict on the whole program. */
bool find_blames(struct comparison *comparison, struct finding *whole);

/* Tests every subject by every metric, and fills `findings` and `only_in`. */
bool test_subjects(struct comparison *comparison);

/*
 * Marks the subjects in which the causes of the verdicts are sought. It leaves none if there are no
 * verdicts.
 */
bool mark_suspects(const struct comparison *comparison, subject_marks *suspects);

/* Adds the loops of those, and their parts for the other metrics. */
bool run_add_parts(struct comparison *comparison, struct run *run, const subject_marks *wanted);

/* Call after the runs have added the parts of those. */
bool find_cause(struct comparison *comparison, struct finding *finding);

static inline bool subject_is_compared(const struct comparison *comparison, uint32_t number)
{
	const struct subject *subject = &comparison->index.subjects.items[number];

	return subject->total == comparison->events.items[subject->event].whole_program;
}

static inline uint32_t blamed_whole(const struct comparison *comparison)
{
	return comparison->events.items[comparison->blamed_event].whole_program;
}

static inline bool event_is_in_all_runs(const struct comparison *comparison, uint32_t event)
{
	return comparison->events.items[event].runs == comparison->runs.count;
}

struct run_code {
	struct comparison *comparison;
	struct run *run;
	struct code_index *index;
	const struct branch_counts *counts;
	const struct block_counts *blocks; /* set by those who need them */
	struct symbolizer *symbolizer;
	bool failed;

	/* Set by run_code_visit(). */
	struct symbolized where;
	struct known_function *function;
	uint32_t event, subject;
};

/* Close the result. */
struct run_code run_code_of(struct comparison *comparison, struct run *run);

/*
 * Makes an address's function the current one. False if the selection hides it, or memory has run
 * out.
 */
bool run_code_visit(struct run_code *code, uint32_t event_kind, struct symbolized where);

/* Adds to a part of the current function. Gives its number plus 1; 0 without memory. */
uint32_t run_code_add_to_part(struct run_code *code, enum metric metric,
			      struct part_position position, double a, double b);

static inline const struct run_event *run_code_event(const struct run_code *code)
{
	return &code->run->events.items[code->event];
}

/* How often a branch was taken, as far as the ranges that end at it show. */
static inline double run_code_taken(const struct run_code *code, const struct branch_tally *tally)
{
	return (double)(run_code_event(code)->is_exact ? tally->tally.weight : tally->ended);
}

/* False if memory ran out at any time. */
bool run_code_close(struct run_code *code);

/* `step` may change only what belongs to its side. Its notes come afterwards, the base's first. */
int on_both_sides(struct comparison *comparison,
		  int (*step)(struct comparison *comparison, enum side side,
			      struct pebt_error *err),
		  struct pebt_error *err);
/* Does for a side's first run the part of run_survey() that concerns that side alone. */
bool run_survey_ahead(struct comparison *comparison, enum side side);
/* Call after measure_runs() has ended for both sides. False when memory runs out. */
bool add_latency_parts(struct comparison *comparison);

#endif
