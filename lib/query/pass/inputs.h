/* SPDX-License-Identifier: MIT */
/* Reads a command's inputs one after another as batches, whatever kinds of file they are. */
#ifndef QUERY_PASS_INPUTS_H
#define QUERY_PASS_INPUTS_H

#include "base/notes.h"
#include "base/spool.h"
#include "format/read/scan.h"

/* Where the trace of an input lies that could not itself be read again. */
struct spooled_input {
	const char *name; /* NULL if it was not spooled */
	uint64_t offset, size;
	bool was_imported;
};

struct input_copies {
	struct spool spool;
	ARRAY(struct spooled_input) inputs;
	struct arena names;
};

/* Set the first five, and zero the rest. */
struct inputs {
	char *const *paths;
	size_t path_count;
	struct scan_settings settings;
	const struct notes *notes;
	const struct notes *import_notes; /* called from another thread */

	struct catalog catalog;
	struct scan_tally tally; /* of the traces among them; its version is 0.0 if there is none */
	bool was_broken;         /* some trace was cut short or damaged, and a note said how */
	bool damaged;            /* that, or it was made from something that was */
	bool owns_copies;
	uint64_t gaps; /* rises wherever a batch does not follow on from the one before */
	uint64_t breaks, breaks_before; /* pieces of damage: in all, and before the input at hand */

	size_t opened;
	struct scan *scan;
	struct converter *converter;
	struct input_copies *copies;
};

/* For pass_run(). Gives 1 for an item, whose batch may be NULL, or 0 at the end. */
int inputs_next(struct inputs *inputs, struct scan_item *item, struct pebt_error *err);

/* Before the first item: imports or copies those that are no plain traces, so all can be reread. */
int inputs_spool(struct inputs *inputs, struct pebt_error *err);

/* After that, this opens one of them, as a seekable trace. */
int inputs_open_one(const struct inputs *inputs, size_t index, struct input *input,
		    struct pebt_error *err);

/* For one input that a caller makes itself: what it writes to `output` is that input's trace. */
int inputs_begin_made(struct inputs *inputs, struct output *output, struct pebt_error *err);

/* The same inputs, for a quiet reading of their own. The spooled original must outlive them. */
struct inputs inputs_again(const struct inputs *original);

/* Whether every one had to be imported. They must be spooled. */
bool inputs_are_foreign(const struct inputs *inputs);

/* Ends the reading, so that no other thread works on it any more. The catalog stays. */
void inputs_stop(struct inputs *inputs);

void inputs_close(struct inputs *inputs);

#endif
