/* SPDX-License-Identifier: MIT */
/* A run is one recording in a comparison. It is read twice, and again if something has changed. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include "compare/attributions.h"
#include "compare/builds.h"
#include "compare/statistics.h"
#include "query/naming/identity.h"
#include "query/pass/inputs.h"

/* An event that counts the same thing in all the runs that have it. */
struct compared_event {
	const struct pebt_event *event; /* the first run's */
	/* Two subjects: the totals of the code that is compared, and of the code that is not. */
	uint32_t whole_program, left_out;
	size_t runs;
};

typedef ARRAY(struct compared_event) event_list;

/* What one run has of a compared event. */
struct run_event {
	const struct pebt_event *event; /* NULL if it has no samples of it */
	const struct pebt_cpu *cpu;
	bool has_periods;
	bool is_exact;                /* it has every branch */
	double executions_per_weight; /* 0 if it cannot be estimated from this event */
	double share_without_code;    /* of its ranges */
	struct moments weights;       /* b is the period */
	struct moments units;         /* b is the period times what the event counts in the stack */
	struct attributions attributions; /* from the first pass to the second */
};

struct subject_moments {
	struct moments of[METRIC_COUNT];
};

/* Set all above `identities`, and zero the rest. */
struct run {
	const char *name;
	enum side side;
	struct inputs *inputs;
	const struct search_path *search;
	const struct selection *shown; /* becomes the symbolizer's `selection` */
	bool is_one_of_several;        /* its trace holds other recordings too */

	struct identities identities;
	u32_array event_numbers;        /* by event kind: the number of the compared event */
	ARRAY(struct run_event) events; /* parallel to the comparison's `events` */
	ARRAY(struct subject_moments) subjects;
	const char *program; /* the name of the most sampled executable; may be NULL */
	uint64_t samples, program_samples, lost, throttles;
	bool is_short; /* it ended early or lost data, so its totals are too low */
};

/* The first pass: symbolizes the run's code, and adds the parts of events and cycles to `index`. */
int run_survey(struct run *run, event_list *events, struct code_index *index, struct builds *builds,
	       const renaming_list *renamings, struct pebt_error *err);

/*
 * The second pass: sums each sample's moments. Call after ranges are matched and choose_subjects()
 * has run.
 */
int run_measure(struct run *run, const event_list *events, struct code_index *index,
		struct pebt_error *err);

typedef ARRAY(bool) subject_marks;

/* The third pass: adds the parts of the other metrics, and the loops, of some subjects. */
int run_add_parts(struct run *run, struct code_index *index, const subject_marks *wanted,
		  const renaming_list *renamings, struct pebt_error *err);

/* False if the run cannot give that metric. */
bool run_estimate(const struct run *run, const struct code_index *index, uint32_t subject,
		  enum metric metric, struct estimate *estimate);

void run_free(struct run *run);

/* Valid after run_survey(), if the run has samples. */
static inline const struct pebt_recording *run_recording(const struct run *run)
{
	return catalog_recording(&run->inputs->catalog, 0);
}

#endif
