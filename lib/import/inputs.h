/* SPDX-License-Identifier: MIT */
/* Reads a command's inputs one after another as batches, whatever kinds of file they are. */
#ifndef IMPORT_INPUTS_H
#define IMPORT_INPUTS_H

#include "base/notes.h"
#include "format/scan.h"

/* Set the first five, and zero the rest. */
struct inputs {
	char *const *paths;
	size_t path_count;
	unsigned threads;
	const struct notes *notes;    /* may be called from another thread */
	const struct scan_task *task; /* may be NULL */

	struct catalog catalog;
	bool damaged; /* some input was cut short or damaged, and a note said how */
	struct format_version version; /* the newest among the traces; 0.0 if all were imported */
	uint64_t trace_bytes;
	uint64_t gaps; /* rises wherever a batch does not follow on from the one before */

	size_t opened;
	struct scan *scan;
	struct converter *converter;
};

/* Gives 1 for an item, whose batch may be NULL, or 0 at the end. */
int inputs_next(struct inputs *inputs, struct scan_item *item, struct pebt_error *err);

/*
 * Reads the traces among the inputs that can be read twice, so that the catalog has their objects'
 * contents before their first batch. It reports nothing: inputs_next() will meet the same faults.
 */
void inputs_preview(struct inputs *inputs);

/* Ends the reading early, so that the task is not used any more. The catalog stays. */
void inputs_stop(struct inputs *inputs);

void inputs_close(struct inputs *inputs);

#endif
