/* SPDX-License-Identifier: MIT */
/* Finds out early whether the inputs are past a limit, with a bit for each thing that they hold. */
#ifndef QUERY_PASS_CENSUS_H
#define QUERY_PASS_CENSUS_H

#include "base/hash.h"
#include "query/pass/pass.h"

/* Things with one hash count once, so the count is never too high. */
struct census {
	uint64_t *bits;
	unsigned hash_shift;
	uint64_t count;
};

static inline void census_add(struct census *census, const uint64_t *key, size_t width)
{
	uint64_t number = hash_words(0, key, width) >> census->hash_shift;

	census->count += !(census->bits[number / 64] >> number % 64 & 1);
	census->bits[number / 64] |= UINT64_C(1) << number % 64;
}

/* Set all but `is_taken`. */
struct limit {
	uint64_t most;
	struct decoding decoding;
	/* One of these. The second needs `decoding.records`. */
	void (*take_chunk)(const struct scan_item *item, struct census *census);
	void (*take_sample)(const struct pebt_sample *sample, struct census *census);
	bool is_taken;
};

/*
 * Call during a pass, with the number of things so far. Once that is a good part of the limit, it
 * reads all the inputs for a census, if they can be read again.
 */
bool limit_is_passed(struct limit *limit, const struct inputs *inputs, uint64_t so_far);

#endif
