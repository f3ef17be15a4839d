/* SPDX-License-Identifier: MIT */
/*
 * The records of all the inputs as one trace has them: recording by recording, and in time order.
 */
#ifndef QUERY_MERGE_MERGER_H
#define QUERY_MERGE_MERGER_H

#include "query/merge/overlap.h"
#include "query/merge/part_reader.h"
#include "query/select/selection.h"

struct open_part {
	struct part_reader reader;
	struct part_history history;
};

/* Set the first two, and zero the rest. */
struct merger {
	struct inputs *inputs;             /* whose filter applies the selection */
	const struct selection *selection; /* NULL if they have none */

	struct merge_plan plan;
	u32_array objects;
	struct part_sources sources;
	size_t next_part;
	ARRAY(struct open_part *) heap; /* the one with the earliest record first */
	bool has_given;                 /* that record */

	struct overlap overlap;    /* of the recording at hand */
	uint64_t repeated_samples; /* that were left out, since another input had them too */
};

/* Reads the inputs once, so that their catalog is whole. Equal objects become one. */
int merger_open(struct merger *merger, struct pebt_error *err);

/* Gives 1, or 0 at the end. The record lives until the next call. */
int merger_next(struct merger *merger, struct pebt_record *record, struct pebt_error *err);

void merger_close(struct merger *merger);

#endif
