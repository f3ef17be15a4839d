/* SPDX-License-Identifier: MIT */
/* What is counted of memory accesses. */
#ifndef ANALYSIS_SAMPLES_MEMORY_TALLY_H
#define ANALYSIS_SAMPLES_MEMORY_TALLY_H

#include "model/tally.h"
#include "pebt/sample.h"

struct flag_count {
	uint64_t known, found;
};

struct memory_tally {
	struct tally tally; /* its cycles are latencies */
	uint64_t loads, stores;
	struct flag_count tlb_misses, locked, modified;
};

struct memory_tally memory_tally_of(const struct pebt_sample *sample);
void memory_tally_add(struct memory_tally *sum, const struct memory_tally *more);

/* By total latency, then by hits on modified lines, and then by samples: the greatest first. */
int memory_tally_compare(const struct memory_tally *a, const struct memory_tally *b);

#endif
