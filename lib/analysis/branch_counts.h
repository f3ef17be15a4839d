/* SPDX-License-Identifier: MIT */
/* Counts every distinct branch of the inputs, for each kind of event. It needs no binaries. */
#ifndef ANALYSIS_BRANCH_COUNTS_H
#define ANALYSIS_BRANCH_COUNTS_H

#include "analysis/artefacts.h"
#include "analysis/identity.h"
#include "analysis/location.h"
#include "import/inputs.h"

struct tally {
	uint64_t count, weight;
	uint64_t mispredicts, predictions; /* the second counts entries whose prediction is known */
	uint64_t cycles, timed;            /* their sum, and the entries that have them */
	uint32_t types;                    /* bit n is set if an entry had branch type n */
};

struct branch {
	uint32_t event_kind;
	struct location from, to;
};

struct counting_options {
	bool raw;         /* count artefacts as if they were branches */
	bool always_walk; /* see arc_usage_open() */
};

/* Set `options`, and zero the rest. */
struct branch_counts {
	struct counting_options options;
	struct scan_task task;
	struct identities identities;
	struct key_table keys;
	ARRAY(struct tally) tallies;
	uint64_t samples;
	uint64_t artefacts[ARTEFACT_COUNT];
	bool uses_attributed; /* some mapping was taken to be a file's text */
};

static inline void tally_add(struct tally *sum, const struct tally *more)
{
	sum->count = saturating_add(sum->count, more->count);
	sum->weight = saturating_add(sum->weight, more->weight);
	sum->mispredicts = saturating_add(sum->mispredicts, more->mispredicts);
	sum->predictions = saturating_add(sum->predictions, more->predictions);
	sum->cycles = saturating_add(sum->cycles, more->cycles);
	sum->timed = saturating_add(sum->timed, more->timed);
	sum->types |= more->types;
}

/* Reads all of `inputs`, whose task it sets. Close those before freeing the counts. */
int branch_counts_read(struct branch_counts *counts, struct inputs *inputs, struct pebt_error *err);

/* For a number below `tallies.count`. */
struct branch branch_counts_branch(const struct branch_counts *counts, size_t number);

/* Adds to a branch, which may be new. False when memory runs out. */
bool branch_counts_add(struct branch_counts *counts, struct branch branch,
		       const struct tally *tally);

void branch_counts_free(struct branch_counts *counts);

#endif
