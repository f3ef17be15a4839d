/* SPDX-License-Identifier: MIT */
/* Every distinct branch and range of the inputs, counted for each kind of event. */
#ifndef QUERY_COUNTS_BRANCH_COUNTS_H
#define QUERY_COUNTS_BRANCH_COUNTS_H

#include "query/counts/branch_table.h"
#include "query/counts/range_table.h"
#include "query/counts/thread_ends.h"
#include "query/naming/identity.h"
#include "query/pass/census.h"
#include "query/pass/inputs.h"

struct kind_totals {
	uint64_t samples, entries, period_sum;
	bool has_periods;
	struct range_totals ranges;
};

/* Set `options` and `identities`, and zero the rest. */
struct branch_counts {
	struct counting_options options;
	struct identities *identities;

	struct branch_table branches;
	struct range_table ranges; /* a range may be there more than once */
	struct branch_table ips;   /* sampled IPs, each as a branch with no target */
	ARRAY(struct kind_totals) kinds;
	uint64_t samples, lost;
	uint64_t artefacts[ARTEFACT_COUNT];
	bool uses_attributed; /* some mapping has PEBT_MAPPING_ATTRIBUTED */

	/* Maps the current batch's branches to numbers in `branches`; KEY_NONE if not counted. */
	u32_array branch_numbers;
	u32_array range_numbers; /* the same for its distinct entries, if they have bins */
	unsigned threads;
	struct limit limit;
	struct thread_ends thread_ends; /* each is its last branch's number plus 1 */
	uint64_t gaps;                  /* the value of `gaps` in the previous item */
};

void range_totals_merge(struct range_totals *sum, const struct range_totals *part);
void branch_counts_free(struct branch_counts *counts);

/* Call for each batch of a pass whose `decoding.counting` includes `counts->options`. */
int branch_counting_take(struct branch_counts *counts, const struct inputs *inputs,
			 const struct scan_item *item, struct pebt_error *err);

/* Call after the last chunk. It settles the identities, and merges the counts of equal objects. */
int branch_counting_finish(struct branch_counts *counts, struct pebt_error *err);

/* Adds one event's entries, and sets `counts->branch_numbers`. False when memory runs out. */
bool branch_counts_add(struct branch_counts *counts, const struct batch *batch,
		       const struct batch_counts *part, const struct event_counts *event,
		       uint32_t kind);

/*
 * Counts the ranges between the samples of one event. The batch's stacks must be decoded, and
 * `counts->branch_numbers` set for this batch. False when memory runs out.
 */
bool branch_trace_join(struct branch_counts *counts, const struct batch *batch, uint32_t event);

/*
 * Adds those that one event has in a batch: the exact ones to one table, and the rest to another,
 * which may be the same. False when memory runs out.
 */
bool ip_tables_add(struct branch_table *exact, struct branch_table *inexact,
		   struct identities *identities, const struct scan_item *item, uint32_t event);

#endif
