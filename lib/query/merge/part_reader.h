/* SPDX-License-Identifier: MIT */
/* Reads the records of one part. It holds no file open, so any number can be read side by side. */
#ifndef QUERY_MERGE_PART_READER_H
#define QUERY_MERGE_PART_READER_H

#include <pebt/reader.h>

#include "format/write/writer.h"
#include "query/merge/merge_plan.h"

/* What all the readers of a merge share. */
struct part_sources {
	struct inputs *inputs;
	struct merge_plan *plan;
	const u32_array *objects; /* by catalog number: the object that it was merged into */
	struct spool spool;       /* holds the parts whose input is OWN_TRACE */
	uint64_t spool_size;
};

/* Set `sources` and `part`, and zero the rest. */
struct part_reader {
	struct part_sources *sources;
	const struct part *part;

	struct pebt_record record; /* at the end, it has neither a sample nor side-band */
	uint64_t time;             /* the latest sample time so far, including that of `record` */
	struct scan_settings settings;
	struct workers *workers;
	struct chunk_job *current;
	size_t submitted, collected;
	struct pebt_sideband loss;
};

/* `threads` is how many chunks are decoded ahead. It moves to the first record. */
int part_reader_open(struct part_reader *reader, unsigned threads, struct pebt_error *err);

/* A chunk that turns out to be damaged is noted and passed over. */
int part_reader_next(struct part_reader *reader, struct pebt_error *err);

/* In place of those two: copies the part's chunks whole. Set `sources` and `part`, as for them. */
int part_reader_copy(struct part_reader *reader, unsigned threads, struct pebt_writer *writer,
		     struct pebt_error *err);

void part_reader_close(struct part_reader *reader);

/* The selected records of a rewritten part are afterwards read from `sources->spool`. */
int respool_crowded_parts(struct part_sources *sources, struct pebt_error *err);

#endif
