/* SPDX-License-Identifier: MIT */
/* Finds out early whether the inputs are past a limit, with a bit for each thing that they hold. */
#ifndef QUERY_PASS_CENSUS_H
#define QUERY_PASS_CENSUS_H

#include "base/hash.h"
#include "query/pass/pass.h"

enum {
	CENSUS_LEAD = 16
};

/* Things with one hash count once, so the count is never too high. */
struct census {
	uint64_t *bits;
	unsigned hash_shift;
	uint64_t count;
	/* The latest hashes, each plus 1, wait here while their bits are loaded. */
	uint64_t waiting[CENSUS_LEAD];
	size_t added;
};

static inline void census_add(struct census *census, const uint64_t *key, size_t width)
{
	/* hash_words() would map too many evenly spaced keys to one bit. */
	uint64_t hash = hash_bytes(0, key, width * sizeof(*key)) >> census->hash_shift;
	uint64_t *waiting = &census->waiting[census->added++ % CENSUS_LEAD], due = *waiting - 1;

	__builtin_prefetch(&census->bits[hash / 64], 1);
	if (*waiting) {
		census->count += !(census->bits[due / 64] >> due % 64 & 1);
		census->bits[due / 64] |= UINT64_C(1) << due % 64;
	}
	*waiting = hash + 1;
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
