/* SPDX-License-Identifier: MIT */
/* What is summed over the entries of a branch, or of a range that ends in one. */
#ifndef MODEL_TALLY_H
#define MODEL_TALLY_H

#include <pebt/sample.h>

#include "base/numbers.h"
#include "model/events.h"

struct tally {
	uint64_t count, weight;
	/* `predictions` counts entries whose prediction is known. */
	uint64_t mispredicts, predictions;
	/* The sum of cycles, and the number of entries that have any. */
	uint64_t cycles, timed;
	uint32_t types; /* bit n is set if an entry had branch type n */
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

/* The tally of `count` entries whose flags are the same apart from their cycles. */
static inline struct tally tally_of(uint64_t count, uint64_t weight, uint64_t flags,
				    uint64_t cycles)
{
	return (struct tally){
		.count = count,
		.weight = weight,
		.mispredicts = flags & PEBT_BRANCH_MISPREDICTED ? count : 0,
		.predictions =
			flags & (PEBT_BRANCH_MISPREDICTED | PEBT_BRANCH_PREDICTED) ? count : 0,
		.cycles = cycles,
		.timed = cycles ? count : 0,
		.types = 1U << PEBT_BRANCH_TYPE(flags),
	};
}

/* The type that the entries had, if those that had one agree. */
static inline enum branch_type tally_type(const struct tally *tally)
{
	uint32_t known = tally->types & ~(1U << BRANCH_UNKNOWN);

	return bit_count(known) == 1 ? (enum branch_type)(bit_length(known) - 1) : BRANCH_UNKNOWN;
}

#endif
