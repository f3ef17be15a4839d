/* SPDX-License-Identifier: MIT */
/*
 * The Parquet data set: a folder for each table, and in each a file for each recording, named by
 * its id. docs/fleet.md has the columns.
 */
#ifndef EXPORT_DATASET_DATASET_H
#define EXPORT_DATASET_DATASET_H

#include "base/output.h"
#include "query/query.h"

/* A recording's files appear in this order, so its row in the last says that all are there. */
enum dataset_table {
	DATASET_SAMPLES,
	DATASET_BRANCHES,
	DATASET_BLOCKS,
	DATASET_RANGES,
	DATASET_RECORDINGS,
	DATASET_TABLE_COUNT
};

/* Set all above `rows`, and zero the rest. */
struct dataset {
	const char *folder;
	/* As output_open(), for a file that is made from that recording. */
	int (*open)(const void *context, struct output *output, const char *path,
		    const struct recording_query *recording, struct pebt_error *err);
	const void *context;

	uint64_t rows[DATASET_TABLE_COUNT], bytes;
	bool is_selection;
	uint64_t replaced; /* recordings that were there already */
	uint64_t artefacts[ARTEFACT_COUNT];
	struct range_totals ranges;
};

/* It reads the inputs itself, so the query must not have run. */
int dataset_write(struct dataset *dataset, struct pebt_query *query, struct pebt_error *err);

#endif
