/* SPDX-License-Identifier: MIT */
/* The inputs and results of comparing the base side's runs with the new side's. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "compare/blame.h"
#include "compare/run.h"
#include "compare/work.h"

/* The family-wise significance level: the chance that any finding at all is false. */
#define FAMILY_LEVEL 0.001

/* A comparison that could not see this rise in the hottest function is of no use. */
#define USEFUL_RISE 0.5

/* A function's change counts only if it is at least this fraction of the whole program's value. */
#define LEAST_IMPACT 0.001

/* In exact traces, the work of the system's libraries varies a little with paths and addresses. */
#define LEAST_LIBRARY_IMPACT 0.01

/* In modelled cycles, what the heap that a benchmark inherits may cost it: a few new pages. */
#define INHERITED_CYCLES 50000

#define UNNAMED_CODE "[unnamed code]"

/* The part that accounts for most of a change. */
struct cause {
	uint32_t subject;
	const struct code_part *parts[SIDE_COUNT]; /* both are NULL if no part does */
	double values[SIDE_COUNT];                 /* NAN for a mean that a side lacks */
	const struct code_part *loop; /* one around it whose trips explain the change; or NULL */
	double trips[SIDE_COUNT];
};

struct finding {
	uint32_t subject;
	enum metric metric;
	enum verdict verdict;
	struct difference difference;
	double shares[SIDE_COUNT]; /* of the subject in its event */
	double impact;             /* the change, as a part of the whole program's value */
	/*
	 * The least change, as a fraction of the base, that would count if the
	 * threshold allowed.
	 */
	double least_change;
	struct cause cause;
	bool is_evidence;          /* its metric fails nothing */
	const struct blame *blame; /* whose measure it is; or NULL */
	bool follows;              /* it shares another blame's entry, and has that one's impact */
};

typedef ARRAY(struct finding) finding_list;

struct sensitivity {
	const struct finding *hottest; /* NULL if there are next to no samples */
	double least_rise;
	double samples_needed, runs_needed; /* on each side, to see the threshold */
	bool is_exact;
};

/* Set all above `is_of_selection`, and zero the rest. */
struct comparison {
	struct pebt_query *queries[SIDE_COUNT]; /* not yet run; they must outlive it */
	renaming_list renamings;
	double threshold;
	ARRAY(struct threshold_rule) threshold_rules; /* the last that matches holds */
	unsigned metrics; /* a bit for each; 0 for all that apply but the share */
	/* If intervals of time are compared: each side's, as --time takes it, or NULL for all. */
	const char *intervals[SIDE_COUNT];
	bool is_within_trace; /* both sides are one trace */

	bool is_of_selection;   /* a selection applies, so totals are not the whole program's */
	ARRAY(struct run) runs; /* the base's come first */
	struct locator locators[SIDE_COUNT];
	event_list events;
	struct code_index index;
	struct builds builds;
	size_t run_counts[SIDE_COUNT];
	bool is_short[SIDE_COUNT]; /* some run of that side has `is_short` */
	bool has_unlike_cuts;      /* its traces were cut down by different selections */
	bool leaves_out_libraries;

	/* Exact counts are judged through the user's functions, by one metric. */
	bool has_blames, has_callers;
	bool has_judged_work; /* which it cannot have if the base was cut short */
	uint32_t blamed_event;
	enum metric blamed_metric;
	unsigned evidence_metrics; /* a bit for each other that the contexts of all runs have alike
				    */
	struct work work[SIDE_COUNT];
	/* A harness chose the entries of its benchmarks, so the whole is one entry of each. */
	bool is_suite;
	ARRAY(struct benchmark) benchmarks;
	u32_array
		region_benchmarks; /* for each run: KEY_NONE, and then each region's, or KEY_NONE */
	ARRAY(struct blame) blames; /* the greatest impact first */

	finding_list findings; /* all that were tested: by event, metric and heat */
	finding_list regressions, improvements; /* the greatest impact first */
	finding_list only_in[SIDE_COUNT];       /* vanished and new functions, the hottest first */
	struct sensitivity sensitivity;
	ARRAY(const char *) caveats;
	const char *doubt; /* why a regression may have gone unseen; NULL if nothing says so */
	struct arena arena;
};

/* Runs the queries. Traces that cannot be compared give -PEBT_EINVAL, and the reason. */
int comparison_make(struct comparison *comparison, struct pebt_error *err);

void comparison_free(struct comparison *comparison);

static inline bool comparison_is_damaged(const struct comparison *comparison)
{
	return query_is_damaged(comparison->queries[BASE]) ||
	       query_is_damaged(comparison->queries[NEW]);
}

/* Their lengths may differ, so totals mean nothing. */
static inline bool comparison_is_of_intervals(const struct comparison *comparison)
{
	return comparison->intervals[BASE];
}

static inline bool comparison_has_short_run(const struct comparison *comparison)
{
	return comparison->is_short[BASE] || comparison->is_short[NEW];
}

/* Whether a finding is of the metric that blames are, and so has no verdict apart from them. */
static inline bool finding_goes_by_blames(const struct comparison *comparison,
					  const struct finding *finding)
{
	return comparison->has_blames && finding->metric == comparison->blamed_metric &&
	       comparison->index.subjects.items[finding->subject].event == comparison->blamed_event;
}

static inline bool comparison_is_blind(const struct comparison *comparison)
{
	return !comparison->sensitivity.hottest || comparison->sensitivity.least_rise > USEFUL_RISE;
}

static inline bool comparison_is_inconclusive(const struct comparison *comparison)
{
	return comparison->doubt || comparison_is_blind(comparison);
}

static inline bool comparison_is_of_whole_program(const struct comparison *comparison)
{
	return !comparison->is_of_selection && !comparison->leaves_out_libraries;
}

static inline const char *subject_name(const struct comparison *comparison, uint32_t number)
{
	const struct subject *subject = &comparison->index.subjects.items[number];

	if (subject->object)
		return subject->function ? subject->function : UNNAMED_CODE;
	return comparison_is_of_whole_program(comparison) ? "[whole program]" : "[compared code]";
}

static inline const struct pebt_event *finding_event(const struct comparison *comparison,
						     const struct finding *finding)
{
	return comparison->events.items[comparison->index.subjects.items[finding->subject].event]
		.event;
}

/*
 * The change plus `margins` times the margin of error, as a fraction of the base. It is infinite
 * for a rise from 0.
 */
static inline double finding_change(const struct finding *finding, double margins)
{
	const struct difference *difference = &finding->difference;
	double change =
		difference->values[NEW] - difference->values[BASE] + margins * difference->margin;

	return change != 0 ? change / difference->values[BASE] : 0;
}

/* Sets the weights of a run's regions in a benchmark, or with KEY_NONE in the whole program. */
void weigh_regions(const struct comparison *comparison, const struct run *run, uint32_t benchmark,
		   double scale, double *weights);

void add_caveat(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2);

/* A caveat that keeps the comparison from passing. */
void add_doubt(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2);

#endif
