/* SPDX-License-Identifier: MIT */
/* A run is one recording in a comparison. The query of its side counts it apart. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include "compare/attributions.h"
#include "compare/builds.h"
#include "compare/statistics.h"
#include "query/query.h"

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

struct run {
	const char *name;
	enum side side;
	struct pebt_query *query; /* from query_recording(); NULL if its trace has no recording */
	const struct pebt_recording *recording;
	uint32_t number; /* of that recording, in its side's catalog */

	u32_array event_numbers;        /* by event kind: the compared event, or KEY_NONE */
	ARRAY(struct run_event) events; /* parallel to the comparison's `events` */
	ARRAY(struct subject_moments) subjects;
	const char *program; /* the name of the most sampled executable; may be NULL */
	struct amount amount;
	uint64_t samples, program_samples, lost, throttles;
	bool is_short; /* it ended early or lost data, so its totals are too low */
};

/* False if the run cannot give that metric. */
bool run_estimate(const struct run *run, const struct code_index *index, uint32_t subject,
		  enum metric metric, struct estimate *estimate);

void run_free(struct run *run);

#endif
