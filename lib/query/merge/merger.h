/* SPDX-License-Identifier: MIT */
/* Merges the records of all inputs into one sequence: recording by recording, in time order. */
#ifndef QUERY_MERGE_MERGER_H
#define QUERY_MERGE_MERGER_H

#include <pebt/reader.h>

#include "base/key_table.h"
#include "model/extent.h"
#include "query/merge/part_reader.h"
#include "query/select/selection.h"

/*
 * Removes duplicates: parts of one recording may hold the same records, and each must
 * count once.
 */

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

struct open_part {
	struct part_reader reader;
	struct part_history history;
};

/* Set `inputs` and `selection`, and zero the rest. */
struct merger {
	struct inputs *inputs;             /* their filter applies the selection */
	const struct selection *selection; /* NULL if there is none */

	/*
	 * If set, it gets whole chunks where that is as good, and merger_next() leaves their
	 * records out.
	 */
	struct pebt_writer *chunk_taker;

	struct merge_plan plan;
	u32_array objects;
	struct part_sources sources;
	size_t next_part;
	ARRAY(struct open_part *) heap; /* the one with the earliest record first */
	bool has_given;                 /* that earliest record has been returned already */

	struct overlap overlap;    /* of the current recording */
	uint64_t repeated_samples; /* left out because another input had them too */
};

/* Reads the inputs once, to complete their catalog. Equal objects are merged. */
int merger_open(struct merger *merger, struct pebt_error *err);

/* Gives 1, or 0 at the end. The record lives until the next call. */
int merger_next(struct merger *merger, struct pebt_record *record, struct pebt_error *err);

void merger_close(struct merger *merger);

/* The merger must be open. The count grows as it finds samples that two parts have. */
struct cut merger_cut(const struct merger *merger, uint32_t recording);

#endif
