/* SPDX-License-Identifier: MIT */
/* How much each event of a batch used each arc of its graph. Zeroed, it is ready. */
#ifndef ANALYSIS_ARC_USAGE_H
#define ANALYSIS_ARC_USAGE_H

#include "format/graph_decoder.h"
#include "format/graph_walk.h"

/* Repeat counts multiply all three. */
struct usage {
	uint64_t count;
	uint64_t weight; /* the sum of the samples' periods; a sample with none weighs 1 */
	uint64_t cycles;
};

struct arc_usage {
	struct graph_decoder decoder;
	struct graph_walk walk; /* only if it is not uniform */
	bool always_walk;
	bool is_uniform; /* one event, one period and no repeats: the graph says it all */
	u64_array cycle_sums;
	ARRAY(struct usage) arcs; /* only if it is not uniform */
	uint64_t period;

	struct buffer bins; /* of cycles, arc after arc */
	u32_array bin_ends;
};

/* `always_walk` turns the short cut off, so that tests can compare the two ways. */
int arc_usage_open(struct arc_usage *usage, struct batch *batch, bool always_walk,
		   struct pebt_error *err);

/* Chooses the event that arc_usage_of() speaks of. False when memory runs out. */
bool arc_usage_select(struct arc_usage *usage, const struct batch *batch,
		      const struct event_summary *event);

/* Makes arc_usage_bins() speak of the chosen event. */
int arc_usage_bin_cycles(struct arc_usage *usage, struct batch *batch,
			 const struct event_summary *event, struct pebt_error *err);

static inline struct pebt_bytes arc_usage_bins(const struct arc_usage *usage, size_t arc)
{
	size_t start = arc ? usage->bin_ends.items[arc - 1] : 0,
	       size = usage->bin_ends.items[arc] - start;

	return (struct pebt_bytes){ size ? usage->bins.data + start : NULL, size };
}

static inline struct usage arc_usage_of(const struct arc_usage *usage, size_t arc)
{
	uint64_t count = usage->decoder.graph.arcs.items[arc].count;

	if (!usage->is_uniform)
		return usage->arcs.items[arc];
	return (struct usage){ count, saturating_multiply(count, usage->period),
			       usage->cycle_sums.items[arc] };
}

void arc_usage_free(struct arc_usage *usage);

#endif
