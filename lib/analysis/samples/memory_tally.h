/* SPDX-License-Identifier: MIT */
/* What is counted of memory accesses. */
#ifndef ANALYSIS_SAMPLES_MEMORY_TALLY_H
#define ANALYSIS_SAMPLES_MEMORY_TALLY_H

#include <limits.h>

#include "model/tally.h"
#include "pebt/error.h"
#include "pebt/sample.h"
#include "query/pass/census.h"

/* They take 2.5 GB. */
enum {
	MAX_MEMORY_ROWS = 32000000
};

static inline struct limit limit_of_memory_rows(void (*count)(const struct pebt_sample *sample,
							      struct census *census))
{
	return (struct limit){ .most = MAX_MEMORY_ROWS,
			       .decoding = { .records = RECORDS_BRIEF,
					     .left_out_events = PEBT_IS_COST | PEBT_IS_WAIT },
			       .take_sample = count };
}

int refuse_memory_rows(struct pebt_error *err);

struct flag_count {
	uint64_t known, found;
};

struct memory_tally {
	struct tally tally; /* its cycles are latencies */
	uint64_t loads, stores;
	struct flag_count tlb_misses, locked, modified;
};

/* All that is counted of one access, in a word: its latency, above a byte of flags. */
uint64_t access_of_sample(const struct pebt_sample *sample);

static inline uint64_t access_latency(uint64_t access)
{
	return access >> CHAR_BIT;
}

/* It has no weight. */
struct memory_tally access_tally(uint64_t access, uint64_t samples);

struct memory_tally memory_tally_of(const struct pebt_sample *sample);
void memory_tally_add(struct memory_tally *sum, const struct memory_tally *more);

/* By total latency, then by hits on modified lines, and then by samples: the greatest first. */
int memory_tally_compare(const struct memory_tally *a, const struct memory_tally *b);

#endif
