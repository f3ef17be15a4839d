/* SPDX-License-Identifier: MIT */
/* A run is one recording in a comparison. The query of its side counts it apart. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include "compare/builds.h"
#include "compare/statistics.h"
#include "query/query.h"

/* What an IP, a branch source or a range of one event in one run is counted towards. */
struct attribution {
	uint32_t subject;
	uint32_t part; /* for its events, or for its cycles; plus 1, or 0 */
	uint16_t instructions, units;
	float expected_cycles; /* a range's mean over both sides; 0 if it is unmatched */
};

struct attribution_key {
	uint64_t space_and_size, offset;
};

/*
 * Every run's are kept until all runs are surveyed, so they are only listed then, and each run's
 * are indexed when it is measured. Zeroed, it is empty.
 */
struct attributions {
	ARRAY(struct attribution) all;
	ARRAY(struct attribution_key) listed; /* parallel to `all`, until they are indexed */
	struct key_table keys;                /* the same, after that */
};

/* `size` is 0, or for a range: 1 plus the bytes before its last instruction. */
static inline struct attribution_key attribution_key_of(struct location end, uint64_t size)
{
	return (struct attribution_key){ .space_and_size =
						 pack_pair(location_space(end), (uint32_t)size),
					 .offset = end.offset };
}

static inline bool attribution_key_is_of_range(const struct attribution_key *key)
{
	return (uint32_t)key->space_and_size != 0;
}

/* These give false when memory runs out. Those with one key may differ only in having a part. */
bool attributions_add(struct attributions *attributions, struct attribution_key key,
		      struct attribution attribution);
bool attributions_index(struct attributions *attributions);

void attributions_free(struct attributions *attributions);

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
	struct moments of[METRIC_COUNT - COST_COUNT]; /* see moments_index() */
	double costs[COST_COUNT];
};

static inline size_t moments_index(enum metric metric)
{
	return metric_is_mean(metric) ? metric - COST_COUNT : metric;
}

struct latency_sum {
	double cycles, samples;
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
	struct key_table latency_keys; /* each a subject, and the part of its events */
	ARRAY(struct latency_sum) latencies;
	uint32_t counted_kind;    /* the kind of its exact instructions, or KEY_NONE */
	u32_array kind_metrics;   /* by event kind: what it has exact counts of, or METRIC_COUNT */
	unsigned counted_metrics; /* a bit for each of those of which it has selected counts */
	uint32_t first_region;    /* in the comparison's `region_benchmarks` */
	const char *program;      /* the name of the most sampled executable; may be NULL */
	struct amount amount;
	uint64_t samples, program_samples, lost, throttles;
	bool is_short; /* it ended early or lost data, so its totals are too low */
};

static inline enum metric run_metric_of(const struct run *run, uint32_t event_kind)
{
	return event_kind < run->kind_metrics.count ? run->kind_metrics.items[event_kind]
						    : METRIC_COUNT;
}

/* The event that has one of its costs, even if that was 0. NULL if it was not recorded, or is left
 * out. */
const struct pebt_event *run_cost_event(const struct run *run, enum metric metric);

/* Whether it entered one of its regions, and that is selected. */
bool run_entered_region(const struct run *run, const struct pebt_region *region);

/* Before format 1.2, --within made no regions. */
static inline bool run_predates_regions(const struct run *run)
{
	return run->recording->within && !run->recording->region_count;
}

/* Only `bench` stores settings, and it makes regions of its own unless it has --within. */
static inline bool run_is_of_suite(const struct run *run)
{
	return run->recording->setting_count && run->recording->region_count &&
	       !run->recording->within;
}

/* False if the run cannot give that metric. */
bool run_estimate(const struct run *run, const struct code_index *index, uint32_t subject,
		  enum metric metric, struct estimate *estimate);

void run_free(struct run *run);

#endif
