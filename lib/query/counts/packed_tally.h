/* SPDX-License-Identifier: MIT */
/*
 * A tally in 16 bytes. Nearly all the branches of a large program are seldom seen, so their sums
 * are small. A tally that outgrows its bits moves to a list of wide ones, which its table holds.
 * Zeroed, both are empty.
 */
#ifndef QUERY_COUNTS_PACKED_TALLY_H
#define QUERY_COUNTS_PACKED_TALLY_H

#include "base/array.h"
#include "base/compiler.h"
#include "model/tally.h"

enum {
	PACKED_COUNT_BITS = 12,
	PACKED_CYCLES_BITS = 24,
	PACKED_WEIGHT_BITS = 39,
};

struct packed_tally {
	uint64_t weight : PACKED_WEIGHT_BITS;
	uint64_t cycles : PACKED_CYCLES_BITS;
	uint64_t is_wide : 1;
	/* Four counts and the types, from the lowest bits up; or its place among the wide ones. */
	uint64_t counts;
};

typedef ARRAY(struct tally) wide_tallies;

static inline uint64_t packed_count(struct packed_tally packed, unsigned place)
{
	return packed.counts >> place * PACKED_COUNT_BITS & ((1 << PACKED_COUNT_BITS) - 1);
}

static inline struct tally unpack_tally(struct packed_tally packed, const wide_tallies *wide)
{
	if (packed.is_wide)
		return wide->items[packed.counts];
	return (struct tally){ .count = packed_count(packed, 0),
			       .weight = packed.weight,
			       .mispredicts = packed_count(packed, 1),
			       .predictions = packed_count(packed, 2),
			       .cycles = packed.cycles,
			       .timed = packed_count(packed, 3),
			       .types = (uint32_t)(packed.counts >> 4 * PACKED_COUNT_BITS) };
}

/*
 * False if it must be widened first. The other three counts never exceed `count`, so they fit if it
 * does.
 */
static ALWAYS_INLINE bool packed_tally_add_in_place(struct packed_tally *sum,
						    const wide_tallies *wide,
						    const struct tally *more)
{
	uint64_t weight = sum->weight + more->weight, cycles = sum->cycles + more->cycles;

	if (sum->is_wide | (weight | more->weight) >> PACKED_WEIGHT_BITS |
	    (cycles | more->cycles) >> PACKED_CYCLES_BITS |
	    ((packed_count(*sum, 0) + more->count) | more->count) >> PACKED_COUNT_BITS) {
		if (!sum->is_wide)
			return false;
		tally_add(&wide->items[sum->counts], more);
		return true;
	}
	*sum = (struct packed_tally){ .weight = weight & ((UINT64_C(1) << PACKED_WEIGHT_BITS) - 1),
				      .cycles = cycles & ((1 << PACKED_CYCLES_BITS) - 1),
				      .counts = (sum->counts + more->count +
						 (more->mispredicts << PACKED_COUNT_BITS) +
						 (more->predictions << 2 * PACKED_COUNT_BITS) +
						 (more->timed << 3 * PACKED_COUNT_BITS)) |
						(uint64_t)more->types << 4 * PACKED_COUNT_BITS };
	return true;
}

/* These give false when memory runs out. */

static inline __attribute__((cold)) bool packed_tally_widen(struct packed_tally *packed,
							    wide_tallies *wide)
{
	const struct tally tally = unpack_tally(*packed, wide);

	if (!array_append(wide, tally))
		return false;
	*packed = (struct packed_tally){ .is_wide = true, .counts = wide->count - 1 };
	return true;
}

static ALWAYS_INLINE bool packed_tally_add(struct packed_tally *sum, wide_tallies *wide,
					   const struct tally *more)
{
	return packed_tally_add_in_place(sum, wide, more) ||
	       (packed_tally_widen(sum, wide) && packed_tally_add_in_place(sum, wide, more));
}

#endif
