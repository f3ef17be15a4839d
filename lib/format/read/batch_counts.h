/* SPDX-License-Identifier: MIT */
/* Tallies the branches, ranges and sampled IPs of one batch. It runs on a worker thread. */
#ifndef FORMAT_READ_BATCH_COUNTS_H
#define FORMAT_READ_BATCH_COUNTS_H

#include "base/key_table.h"
#include "format/read/artefacts.h"
#include "format/read/batch.h"
#include "format/read/batch_view.h"
#include "format/stacks/graph_decoder.h"
#include "model/range_faults.h"
#include "model/tally.h"

/* A sample's repeat count multiplies all three members. */
struct usage {
	uint64_t count;
	uint64_t weight; /* the sum of the samples' periods; a sample with none weighs 1 */
	uint64_t cycles;
};

/* How often one event used each arc of the batch's graph. Zeroed, it is ready. */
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
	bool has_stored_weights;
	/* By the arc's rank, if the stacks were walked for them; else empty. */
	u64_array weights;
};

/* `always_walk` turns the short cuts off, so that tests can compare them with the full walk. */
int arc_usage_count(struct arc_usage *usage, struct batch *batch, const struct event_summary *event,
		    bool always_walk, struct pebt_error *err);

static inline struct usage arc_usage_of(const struct arc_usage *usage, size_t arc)
{
	struct arc_sums sums = usage->sums.items[arc];

	return (struct usage){
		.count = sums.count,
		.weight =
			usage->weights.count
				? usage->weights.items[usage->batch->walk.ranks.items[arc]]
				: saturating_add(
					  saturating_multiply(sums.count,
							      max_u64(usage->event->min_period, 1)),
					  usage->has_stored_weights
						  ? batch_get(usage->batch, COLUMN_ARC_WEIGHT, arc)
						  : 0),
		.cycles = sums.cycles
	};
}

void arc_usage_free(struct arc_usage *usage);

struct counting_options {
	bool raw;          /* count artefacts as if they were branches */
	bool with_ranges;  /* list each distinct range */
	bool with_bins;    /* also keep each range's histogram of cycles */
	bool with_origins; /* keep ranges apart by the branch that led to them */
	bool with_ips;
	bool with_lone_ips; /* those of events that have no ranges in a batch */
	bool always_walk;   /* see arc_usage_count() */
};

struct used_branch {
	unsigned number : 31; /* as batch_branch() takes it */
	bool resumes : 1;     /* it returns from the kernel */
};

/*
 * A distinct entry that is no artefact. Its tally is made only when it is added up, to save memory.
 */
struct counted_entry {
	struct usage usage;
	uint32_t branch;
	unsigned index : 30; /* among the distinct entries */
	bool ends_range : 1;
	bool resumes : 1; /* that range starts at a return from the kernel */
};

struct range_totals {
	uint64_t count, weight; /* of all ranges, faulty or not */
	uint64_t faults[RANGE_FAULT_COUNT];
};

/* Entries are added up in partitions, by where their branches are, so that threads need no lock. */
enum {
	PARTITION_BITS = 4,
	PARTITION_COUNT = 1 << PARTITION_BITS
};

struct event_counts {
	const struct event_summary *summary;
	ARRAY(struct used_branch) branches;
	ARRAY(struct counted_entry) entries[PARTITION_COUNT];
	struct buffer bins; /* of cycles, for each distinct entry in turn */
	u32_array bin_ends; /* empty unless they were asked for */
	struct range_totals totals;
	bool wants_ips;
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

static inline struct tally counted_entry_tally(const struct batch *batch,
					       const struct counted_entry *entry)
{
	return tally_of(entry->usage.count, entry->usage.weight,
			batch_get(batch, COLUMN_STYLE_FLAGS,
				  batch->decoder.graph.arcs.items[entry->index].style),
			entry->usage.cycles);
}

/* The branch before an entry that ends a range. */
static inline uint32_t counted_entry_previous(const struct batch *batch,
					      const struct counted_entry *entry)
{
	return batch->decoder.graph.arcs.items[entry->index].source - 1;
}

/* For an entry that is to come later, and one sooner. A partition has only some of the arcs, so the
 * CPU cannot foresee them. */
static ALWAYS_INLINE void counted_entry_prefetch(const struct batch *batch,
						 const struct counted_entry *later,
						 const struct counted_entry *sooner)
{
	__builtin_prefetch(&batch->decoder.graph.arcs.items[later->index]);
	if (sooner->ends_range)
		__builtin_prefetch(
			&batch->decoder.graph.nodes.items[counted_entry_previous(batch, sooner)]);
}

static inline void range_totals_add(struct range_totals *totals, enum range_fault fault,
				    const struct tally *tally)
{
	totals->count = saturating_add(totals->count, tally->count);
	totals->weight = saturating_add(totals->weight, tally->weight);
	totals->faults[fault] = saturating_add(totals->faults[fault], tally->count);
}

/* `always_walk` passes over the sums that the chunk may store. */
int batch_count_ips(struct batch *batch, bool always_walk, struct ip_sums *ips,
		    struct pebt_error *err);

/*
 * Gives 1 if its samples are plain: each has an IP and a period, and none has callers, counters, a
 * memory access, or an IP that may have to be rewound. Their tallies then stand for them.
 */
int batch_is_plain(struct batch *batch, struct pebt_error *err);

#endif
