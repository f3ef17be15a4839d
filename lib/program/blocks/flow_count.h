/* SPDX-License-Identifier: MIT */
/* How often something was seen. Ratios are of weights, since a period may vary. */
#ifndef PROGRAM_BLOCKS_FLOW_COUNT_H
#define PROGRAM_BLOCKS_FLOW_COUNT_H

#include "model/tally.h"

struct flow_count {
	uint64_t count, weight;
};

static inline struct flow_count flow_count_of(const struct tally *tally)
{
	return (struct flow_count){ .count = tally->count, .weight = tally->weight };
}

static inline void flow_count_add(struct flow_count *sum, struct flow_count more)
{
	sum->count = saturating_add(sum->count, more.count);
	sum->weight = saturating_add(sum->weight, more.weight);
}

#endif
