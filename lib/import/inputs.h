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

	size_t opened;
	struct scan *scan;
	struct converter *converter;
};

/* Gives 1 for an item, whose batch may be NULL, or 0 at the end. */
int inputs_next(struct inputs *inputs, struct scan_item *item, struct pebt_error *err);

void inputs_close(struct inputs *inputs);

#endif
