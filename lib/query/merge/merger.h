/* SPDX-License-Identifier: MIT */
/* Merges the records of all inputs into one sequence: recording by recording, in time order. */
#ifndef QUERY_MERGE_MERGER_H
#define QUERY_MERGE_MERGER_H

#include "model/extent.h"
#include "query/merge/overlap.h"
#include "query/merge/part_reader.h"
#include "query/select/selection.h"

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

bool sideband_is_needed(const struct pebt_sideband *record, const struct selection *selection,
			const struct merge_plan *plan, const struct catalog *catalog);

#endif
