/* SPDX-License-Identifier: MIT */
/* One recording of a comparison, and what its two readings make of it. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include "compare/builds.h"
#include "compare/statistics.h"
#include "query/naming/identity.h"
#include "query/pass/inputs.h"

/* An event that counts the same thing in all the runs that have it. */
struct compared_event {
	const struct pebt_event *event; /* the first run's */
	uint32_t whole_program,
		left_out; /* subjects: the totals of what is compared, and what is not */
	size_t runs;
};

typedef ARRAY(struct compared_event) event_list;

/* What one run has of a compared event. */
struct run_event {
	const struct pebt_event *event; /* NULL if it has no samples of it */
	const struct pebt_cpu *cpu;
	bool has_periods;
	bool is_exact;                /* it has every branch */
	double executions_per_weight; /* 0 if the event does not tell */
	double share_without_code;    /* of its ranges */
	struct moments weights;       /* b is the period */
	struct moments units;         /* b is the period times what the event counts in the stack */
};

/* An IP or a branch's source, or a range that ends in one. */
struct attribution {
	uint32_t subject; /* KEY_NONE if the selection hides it */
	uint32_t part;    /* for its events, or for its cycles; plus 1, or 0 */
	uint32_t instructions, units;
};

struct attribution_key {
	uint64_t event_and_space, offset;
	uint64_t size; /* of a range up to its last instruction, plus 1; else 0 */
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
	const struct selection *shown; /* as a symbolizer's */
	bool is_one_of_several;        /* in its trace */

	struct identities identities;
	u32_array event_numbers;        /* by kind */
	ARRAY(struct run_event) events; /* as the compared ones */
	struct key_table attribution_keys;
	ARRAY(struct attribution) attributions;
	ARRAY(struct subject_moments) subjects;
	const char *program; /* the name of the most sampled; may be NULL */
	uint64_t samples, program_samples, lost, throttles;
	bool is_short; /* its totals are less than those of its command's whole work */
};

/* The first reading: it names the run's code, and adds its counts to the parts. */
int run_survey(struct run *run, event_list *events, struct code_index *index, struct builds *builds,
	       const renaming_list *renamings, struct pebt_error *err);

/* The second: it sums the moments of each sample. Ranges must be matched, and subjects have their
 * totals. */
int run_measure(struct run *run, const event_list *events, struct code_index *index,
		struct pebt_error *err);

/* False if the run cannot give that metric. */
bool run_estimate(const struct run *run, const struct code_index *index, uint32_t subject,
		  enum metric metric, struct estimate *estimate);

void run_free(struct run *run);

/* After the first reading, if it found samples. */
static inline const struct pebt_recording *run_recording(const struct run *run)
{
	return catalog_recording(&run->inputs->catalog, 0);
}

static inline struct attribution_key attribution_key_of(uint32_t event, struct location end,
							uint64_t size)
{
	return (struct attribution_key){ .event_and_space = pack_pair(event, location_space(end)),
					 .offset = end.offset,
					 .size = size };
}

#endif
