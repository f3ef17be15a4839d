/* SPDX-License-Identifier: MIT */
/* A first reading of the inputs: where each recording's chunks are, and what its samples need. */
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
	uint32_t rank; /* the number that its input had at first, which breaks ties */
	ARRAY(struct chunk_position) chunks;
	uint64_t first_time, last_time; /* of its samples */
	uint64_t lateness; /* the most by which a sample's time can be less than an earlier one's */
	bool has_samples;
	uint64_t memory; /* about the most that one of its chunks takes, once decoded */
};

/* A zeroed plan is empty. */
struct merge_plan {
	ARRAY(struct part) parts; /* by recording, then by their first times, and then by input */
	ARRAY(bool) is_damaged;   /* by recording */
	u32_array object_recordings; /* by object: the one that first named it, plus 1 */

	/* What the selected samples refer to. */
	struct key_table pids; /* with their recordings */
	ARRAY(bool) is_object_used;
	ARRAY(bool) has_samples, has_pids, has_kernel; /* by recording */
};

/* Reads all of the spooled inputs, and so fills their catalog. */
int merge_plan_make(struct merge_plan *plan, struct inputs *inputs, struct pebt_error *err);

void merge_plan_free(struct merge_plan *plan);

#endif
