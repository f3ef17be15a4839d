/* SPDX-License-Identifier: MIT */
/* Counts how often one event of a batch used each arc of its graph. Zeroed, it is ready. */
#ifndef FORMAT_READ_ARC_USAGE_H
#define FORMAT_READ_ARC_USAGE_H

#include "format/read/batch.h"
#include "format/stacks/graph_cycles.h"

/* A sample's repeat count multiplies all three members. */
struct usage {
	uint64_t count;
	uint64_t weight; /* the sum of the samples' periods; a sample with none weighs 1 */
	uint64_t cycles;
};

struct arc_usage {
	struct batch *batch;
	const struct event_summary *event;

	/*
	 * Which uses count. If every entry belongs to the event and counts once, the stacks are not
	 * walked at all.
	 */
	struct use_weights chosen;
	ARRAY(uint8_t) bits;
	u64_array times;

	ARRAY(struct arc_sums) sums; /* by arc */
	bool has_one_weight;
	u64_array weights; /* by the arc's rank; unused if `has_one_weight` */
};

/* `always_walk` turns the short cuts off, so that tests can compare them with the full walk. */
int arc_usage_count(struct arc_usage *usage, struct batch *batch, const struct event_summary *event,
		    bool always_walk, struct pebt_error *err);

static inline struct usage arc_usage_of(const struct arc_usage *usage, size_t arc)
{
	struct arc_sums sums = usage->sums.items[arc];

	return (struct usage){
		.count = sums.count,
		.weight = usage->has_one_weight
				  ? saturating_multiply(sums.count,
							max_u64(usage->event->min_period, 1))
				  : usage->weights.items[usage->batch->walk.ranks.items[arc]],
		.cycles = sums.cycles
	};
}

void arc_usage_free(struct arc_usage *usage);

#endif
