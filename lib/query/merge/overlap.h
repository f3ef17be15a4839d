/* SPDX-License-Identifier: MIT */
/* Parts of one recording may hold the same records. This lets each record through once. */
#ifndef QUERY_MERGE_OVERLAP_H
#define QUERY_MERGE_OVERLAP_H

#include <pebt/reader.h>

#include "base/key_table.h"

/* How often each hash has been met. Zeroed, it is empty. */
struct hash_counts {
	struct key_table hashes;
	u32_array counts;
};

/* What one part has given. Equal records within one part are distinct, and all are kept. */
struct part_history {
	uint32_t rank;
	struct hash_counts sideband;
	struct hash_counts samples; /* of those at `time` */
	uint64_t time;
};

struct given_sample {
	uint64_t period;
	uint32_t rank; /* of the part that gave it */
};

/* What all the parts of a recording have given. Zeroed, it is empty. */
struct overlap {
	struct hash_counts sideband;
	struct key_table sample_keys;
	ARRAY(struct given_sample) samples;
	size_t kept_samples; /* when it last forgot some */
};

/*
 * Gives 1 if no other part has given the record, and else 0. It fails where it cannot tell, or
 * cannot make the counts right.
 */
int overlap_is_new(struct overlap *overlap, struct part_history *part,
		   const struct pebt_record *record, struct pebt_error *err);

/* Whether it has grown enough for overlap_forget() to be worth its time. */
bool overlap_is_crowded(const struct overlap *overlap);

/* For when no part has an earlier sample left. False when memory runs out. */
bool overlap_forget(struct overlap *overlap, uint64_t time);

void overlap_free(struct overlap *overlap);
void part_history_free(struct part_history *part);

#endif
