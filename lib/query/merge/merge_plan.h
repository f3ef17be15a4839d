/* SPDX-License-Identifier: MIT */
/*
 * Plans a merge from a first pass over the inputs: where each recording's chunks are, and which
 * processes and objects its samples refer to.
 */
#ifndef QUERY_MERGE_MERGE_PLAN_H
#define QUERY_MERGE_MERGE_PLAN_H

#include "query/pass/inputs.h"

struct chunk_position {
	uint64_t offset;
	bool follows_damage;
};

/* The chunks that one input has of one recording. */
struct part {
	uint32_t recording, input;
	uint32_t rank; /* its input's original number, which breaks ties in time */
	ARRAY(struct chunk_position) chunks;
	uint64_t first_time, last_time; /* of its samples */
	uint64_t lateness; /* the most by which a sample's time can be less than an earlier one's */
	bool has_samples;
	uint64_t records;
	uint64_t memory; /* roughly the size of its largest chunk, once decoded */
};

struct sample_counts {
	uint64_t recorded; /* before any selection, now or earlier */
	uint64_t selected; /* in all the parts */
	uint64_t repeated; /* of those, as far as the merger has come */
};

/* A zeroed plan is empty. */
struct merge_plan {
	ARRAY(struct part) parts; /* by recording, then by their first times, and then by input */
	ARRAY(bool) is_damaged;   /* by recording */
	ARRAY(struct sample_counts) samples; /* by recording */
	u32_array object_recordings;         /* by object: the first recording to name it, plus 1 */

	/* What the selected samples refer to. */
	struct key_table pids; /* keyed by recording and pid */
	ARRAY(bool) is_object_used;
	ARRAY(bool) has_samples, has_pids, has_kernel; /* by recording */
};

/* Reads all of the spooled inputs, and so fills their catalog. */
int merge_plan_make(struct merge_plan *plan, struct inputs *inputs, struct pebt_error *err);

void merge_plan_free(struct merge_plan *plan);

#endif
