/* SPDX-License-Identifier: MIT */
/* Reads a command's inputs one after another as batches, whatever kinds of file they are. */
#ifndef QUERY_PASS_INPUTS_H
#define QUERY_PASS_INPUTS_H

#include "base/notes.h"
#include "base/output.h"
#include "format/read/scan.h"
#include "query/pass/branch_evidence.h"
#include "symbols/search/search.h"

/*
 * Where the spool holds the trace of an input that cannot be reread, such as a pipe or
 * an import.
 */
struct spooled_input {
	const char *name; /* NULL if it was not spooled */
	uint64_t offset, size;
	bool was_imported, is_broken;
};

struct input_copies {
	struct spool spool;
	ARRAY(struct spooled_input) inputs;
	struct arena names;
};

/* Set all above `catalog`, and zero the rest. */
struct inputs {
	char *const *paths;
	size_t first, path_count; /* those before `first` are passed over; set `opened` to it too */
	struct scan_settings settings;
	const struct search_path *search; /* for unwinding the stacks of a perf.data; may be NULL */
	const struct notes *notes;
	const struct notes *import_notes; /* called from another thread */
	bool keeps_evidence;

	struct catalog catalog;
	struct branch_evidence evidence;
	/* Totals of the inputs that were not imported. Its version is 0.0 if all were imported. */
	struct scan_tally tally;
	bool damaged; /* `tally.is_broken`, or some trace was made from a damaged file */
	bool owns_copies, is_rereading;
	uint64_t known_additions; /* the catalog's, when the first pass ended */
	uint64_t gaps; /* rises wherever a batch does not follow on from the one before */
	/* Damaged places met: in all, and before the current input. */
	uint64_t breaks, breaks_before;

	size_t opened;
	struct scan *scan;
	struct converter *converter;
	struct input_copies *copies;
};

/* For pass_run(). Gives 1 for an item, whose batch may be NULL, or 0 at the end. */
int inputs_next(struct inputs *inputs, struct scan_item *item, struct pebt_error *err);

/*
 * Makes all inputs rereadable, by importing or copying to a scratch file those that are not
 * seekable traces. Call before the first item.
 */
int inputs_spool(struct inputs *inputs, struct pebt_error *err);

/* After inputs_spool(), opens one input as a seekable trace. */
int inputs_open_one(const struct inputs *inputs, size_t index, struct input *input,
		    struct pebt_error *err);

/* For a single input that the caller generates: what is written to `output` becomes its trace. */
int inputs_begin_made(struct inputs *inputs, struct output *output, struct pebt_error *err);

/*
 * Returns the same inputs for a separate pass, which prints no notes. `original` must be spooled,
 * and outlive the result.
 */
struct inputs inputs_again(const struct inputs *original);

/* Starts spooled inputs over, with the same catalog. The pass fails if they have changed. */
void inputs_rewind(struct inputs *inputs);

/* Whether some of a recording may be missing. Call after a pass over spooled inputs. */
bool inputs_have_lost(const struct inputs *inputs, uint32_t recording);

/* Whether every input had to be imported. Call after inputs_spool(). */
bool inputs_are_foreign(const struct inputs *inputs);

/* Ends the reading, so that no other thread works on it any more. The catalog stays. */
void inputs_stop(struct inputs *inputs);

void inputs_close(struct inputs *inputs);

/*
 * Imports on another thread. Takes over `input`, even on failure, and puts in its place a stream
 * that gives the trace.
 */
int converter_start(struct input *input, unsigned threads, enum stack_keeping keeping,
		    const struct search_path *search, const struct notes *notes,
		    struct converter **converter, struct pebt_error *err);

/* Close the stream first. Gives the import's result, and frees the converter. */
int converter_finish(struct converter *converter, struct pebt_error *err);

#endif
