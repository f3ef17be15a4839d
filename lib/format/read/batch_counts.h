/* SPDX-License-Identifier: MIT */
/* Tallies the branches and ranges of one batch, event by event. It runs on a worker thread. */
#ifndef FORMAT_READ_BATCH_COUNTS_H
#define FORMAT_READ_BATCH_COUNTS_H

#include "base/key_table.h"
#include "format/read/arc_usage.h"
#include "format/read/artefacts.h"
#include "format/read/batch_view.h"
#include "model/range_faults.h"
#include "model/tally.h"

struct counting_options {
	bool raw;          /* count artefacts as if they were branches */
	bool with_ranges;  /* list each distinct range */
	bool with_bins;    /* also keep each range's histogram of cycles */
	bool with_origins; /* keep ranges apart by the branch that led to them */
	bool with_ips;
	bool with_lone_ips; /* those of events that have no ranges in a batch */
	bool always_walk;   /* see arc_usage_count() */
};

struct branch_tally {
	struct tally tally;
	bool resumes;   /* it returns from the kernel */
	uint64_t ended; /* the weight of the ranges that end at its source */
};

struct numbered_tally {
	uint32_t number; /* as batch_branch() takes it */
	struct branch_tally branch;
};

struct range_tally {
	uint64_t start;  /* an offset in the object of the branch's source */
	uint32_t branch; /* the branch that ends the range */
	uint32_t origin; /* the preceding branch plus 1, or 0 */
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
	ARRAY(struct numbered_tally) branches;
	ARRAY(struct range_tally) ranges;
	struct buffer bins; /* of cycles, range after range */
	struct range_totals totals;
	struct key_table ip_addresses;
	ARRAY(struct ip_tally) ips;
};

struct batch_counts {
	struct arc_usage usage;
	ARRAY(struct event_counts) events; /* only the first `event_count` are this batch's */
	size_t event_count;
	uint64_t artefacts[ARTEFACT_COUNT];

	/*
	 * Each object number is a row of the batch's objects plus 1, until the caller
	 * renumbers it.
	 */
	location_list slot_starts;
};

/*
 * Zero `counts` once; it can then be reused for each batch. For a branch-by-branch event this also
 * decodes BATCH_SAMPLES, BATCH_SIDEBAND and BATCH_STACKS.
 */
int batch_count(struct batch *batch, const struct counting_options *options,
		struct batch_counts *counts, struct pebt_error *err);
void batch_counts_free(struct batch_counts *counts);

static inline struct location batch_counts_locate(const struct batch_counts *counts,
						  struct slot_address at)
{
	struct location location = counts->slot_starts.items[at.slot];

	location.offset += at.displacement;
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
