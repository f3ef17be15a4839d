/* SPDX-License-Identifier: MIT */
/*
 * Counts the work of one thread that its edges do not tell: strings, system calls, and with --model
 * cache misses and mispredicts. It charges each to an instruction and to a calling context.
 */
#ifndef CAPTURE_STEP_FOLLOWER_METER_H
#define CAPTURE_STEP_FOLLOWER_METER_H

#include "capture/step/costs/predictor.h"
#include "capture/step/follower/block.h"
#include "capture/step/follower/tally.h"

/* What one entry of the trail leaves for a later one. */
struct unfinished_work {
	uint32_t system_call;
	uint64_t string; /* the key of its instruction */
	uint32_t string_count;
	uint64_t string_bytes;
};

/* Set `callers`, zero the rest, and for --model call meter_simulate(). */
struct meter {
	struct callers *callers;
	struct unfinished_work unfinished, interrupted; /* the second by the last signal */

	bool simulates;
	struct caches caches;
	struct predictor predictor;
	uint64_t random;
	uint32_t until_sample, after_sample;
	ARRAY(struct sampled_access) samples; /* that have not been sent */
};

/* False when memory runs out. Later failures set the callers' `contexts.failed`. */
bool meter_simulate(struct meter *meter, const struct model_sizes *sizes);

/* For any entry but that of a fragment. `fragment` is the one that the thread is in. */
void meter_take_entry(struct meter *meter, struct tally *tally, uint32_t fragment,
		      struct trail_entry entry);

/* For an edge that is new to the tally. */
void meter_number_target(struct meter *meter, struct tally *tally, struct edge *edge);

/* Call this before the callers take the edge. Gives its branch's flags of prediction. */
uint64_t meter_take_edge(struct meter *meter, struct tally *tally, const struct edge *edge);

/* For a block with accesses, once the callers have taken `transfer_count` of its transfers. */
void meter_take_block(struct meter *meter, struct tally *tally, struct block *block,
		      size_t transfer_count);

/* Empties the caches and the predictor. */
void meter_forget(struct meter *meter);

void meter_free(struct meter *meter);

#endif
