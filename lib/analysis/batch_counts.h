/* SPDX-License-Identifier: MIT */
/* What a worker makes of one batch: the tallies of its branches and ranges, event by event. */
#ifndef ANALYSIS_BATCH_COUNTS_H
#define ANALYSIS_BATCH_COUNTS_H

#include "analysis/arc_usage.h"
#include "analysis/artefacts.h"
#include "analysis/range_faults.h"
#include "analysis/tally.h"
#include "format/scan.h"

struct counting_options {
	bool raw;          /* count artefacts as if they were branches */
	bool with_ranges;  /* list each distinct range */
	bool with_bins;    /* and the histogram of its cycles */
	bool with_origins; /* keep ranges apart by the branch that led to them */
	bool with_ips;
	bool always_walk; /* see arc_usage_count() */
};

struct branch_tally {
	struct tally tally;
	bool resumes;   /* it returns from the kernel */
	uint64_t ended; /* the weight of the ranges that end at its source */
};

struct node_tally {
	uint32_t node;
	struct branch_tally branch;
};

struct range_tally {
	uint64_t start; /* an offset in the object of the node's source */
	uint32_t node;
	uint32_t origin; /* the node before it plus 1, or 0 */
	uint32_t bins_end;
	bool resumes; /* it starts at a return from the kernel */
	struct tally tally;
};

struct ip_tally {
	uint64_t count, weight;
};

struct range_totals {
	uint64_t count, weight; /* of all ranges, faulty or not */
	uint64_t faults[RANGE_FAULT_COUNT];
};

struct event_counts {
	const struct event_summary *summary;
	ARRAY(struct node_tally) nodes;
	ARRAY(struct range_tally) ranges;
	struct buffer bins; /* of cycles, range after range */
	struct range_totals totals;
	struct key_table ip_places;
	ARRAY(struct ip_tally) ips;
};

struct batch_counts {
	struct arc_usage usage;
	ARRAY(struct event_counts) events; /* only the first `event_count` are this batch's */
	size_t event_count;
	uint64_t artefacts[ARTEFACT_COUNT];

	/* Objects go by their rows plus 1, until the caller changes that. */
	ARRAY(struct location) slot_starts;
};

/* Its state is a struct batch_counts. A batch with a branch-by-branch event is also walked. */
struct scan_task batch_counts_task(const struct counting_options *options);

static inline struct location batch_counts_locate(const struct batch_counts *counts, uint32_t slot,
						  uint64_t displacement)
{
	struct location location = counts->slot_starts.items[slot];

	location.offset += displacement;
	return location;
}

static inline void range_totals_add(struct range_totals *totals, enum range_fault fault,
				    const struct tally *tally)
{
	totals->count = saturating_add(totals->count, tally->count);
	totals->weight = saturating_add(totals->weight, tally->weight);
	totals->faults[fault] = saturating_add(totals->faults[fault], tally->count);
}

#endif
