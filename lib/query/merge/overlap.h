/* SPDX-License-Identifier: MIT */
/*
 * Removes duplicates: parts of one recording may hold the same records, and each must
 * count once.
 */
#ifndef QUERY_MERGE_OVERLAP_H
#define QUERY_MERGE_OVERLAP_H

#include <pebt/reader.h>

#include "base/key_table.h"

/* How often each hash has been met. Zeroed, it is empty. */
struct hash_counts {
	struct key_table hashes;
	u32_array counts;
};

/*
 * The records that one part has supplied. Equal records within one part are not duplicates, and all
 * are kept.
 */
struct part_history {
	uint32_t rank;
	struct hash_counts sideband;
	struct hash_counts samples; /* only those whose time is `time` */
	uint64_t time;
};

struct given_sample {
	uint64_t period;
	uint32_t rank; /* of the part that supplied it */
};

/* The records that all the parts of a recording have supplied. Zeroed, it is empty. */
struct overlap {
	struct hash_counts sideband;
	struct key_table sample_keys;
	ARRAY(struct given_sample) samples;
	size_t kept_samples; /* how many the last overlap_forget() kept */
};

/*
 * Returns 1 if no other part has supplied the record, and else 0. It fails if equal samples have no
 * times to tell them apart, or have different periods.
 */
int overlap_is_new(struct overlap *overlap, struct part_history *part,
		   const struct pebt_record *record, struct pebt_error *err);

/* Whether it has grown enough for overlap_forget() to be worth its time. */
bool overlap_is_crowded(const struct overlap *overlap);

/*
 * Forgets samples before `time`. No part may have such a sample left. False when memory
 * runs out.
 */
bool overlap_forget(struct overlap *overlap, uint64_t time);

void overlap_free(struct overlap *overlap);
void part_history_free(struct part_history *part);

#endif
