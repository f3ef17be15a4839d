/* SPDX-License-Identifier: MIT */
/* What the rest of the library can do with a writer, beyond <pebt/writer.h>. */
#ifndef FORMAT_WRITE_WRITER_H
#define FORMAT_WRITE_WRITER_H

#include <pebt/reader.h>
#include <pebt/writer.h>

#include "base/output.h"
#include "format/columns/column_reader.h"
#include "format/stacks/graph.h"
#include "format/write/batch_locations.h"
#include "model/contents.h"
#include "model/samples.h"

/* For a trace that is read once and thrown away, so that its size hardly matters. */
enum {
	FASTEST_LEVEL = -7
};

/* As pebt_writer_open(), but takes over `output`, even on failure. */
int writer_adopt(struct output *output, const struct pebt_writer_options *options,
		 struct pebt_writer **writer, struct pebt_error *err);

/* For such a trace, since any but KEEP_WHOLE_STACKS breaks the format's rules. */
void writer_keep(struct pebt_writer *writer, enum stack_keeping keeping);
enum stack_keeping writer_keeping(const struct pebt_writer *writer);
unsigned writer_threads(const struct pebt_writer *writer);

/*
 * A fork takes records on another thread, which must end with writer_flush(). It knows the
 * recordings and objects that the whole has now. `*fork` is NULL, or a joined one to use again.
 */
int writer_fork(const struct pebt_writer *whole, struct pebt_writer **fork, struct pebt_error *err);
/* Writes the fork's chunks, and shows the watcher their locations. */
int writer_join(struct pebt_writer *whole, struct pebt_writer *fork, struct pebt_error *err);

/* Some records as finished chunks in memory, with all that a watcher would have seen of them. */
struct held_run;

/* Opens a writer that has no output, and that gives all its records to writer_cut(). */
int writer_open_holding(const struct pebt_writer_options *options, struct pebt_writer **writer,
			struct pebt_error *err);

/* From now on its runs keep what its watcher would see, in place of that one. */
void writer_defer_watching(struct pebt_writer *holding);

/* Takes the records that have come since the last cut. Destroy the run, also on failure. */
int writer_cut(struct pebt_writer *holding, struct held_run **run, struct pebt_error *err);

/* Gives a new writer the recordings and objects of one that outlives it. False when memory runs
 * out. */
bool writer_inherit(struct pebt_writer *empty, const struct pebt_writer *other);

/* The writer must number recordings and objects as the run's did. */
int writer_put_run(struct pebt_writer *writer, const struct held_run *run, struct pebt_error *err);

/* The bytes of memory that it takes. */
size_t held_run_size(const struct held_run *run);

/* NULL is allowed. */
void held_run_destroy(struct held_run *run);

/* As pebt_writer_set_recording(), for a struct of this release with any id. */
int writer_put_recording(struct pebt_writer *writer, const struct pebt_recording *recording,
			 struct pebt_error *err);

/* As pebt_writer_add_sample(), for a sample that is known to be valid. */
int writer_put_sample(struct pebt_writer *writer, const struct pebt_sample *sample,
		      struct pebt_error *err);

/*
 * Adds samples that differ from `last`, which has just been added, only in their IPs and repeat
 * counts. It must have those and no list, and they must lie in its mapping. At most MOST_COUNTS.
 */
enum {
	MOST_COUNTS = 1 << 10
};
int writer_put_counts(struct pebt_writer *writer, const struct pebt_sample *last,
		      const struct counted_address *counts, size_t count, struct pebt_error *err);

/* As writer_put_sample(), for either a sample or a side-band record. */
int writer_put_record(struct pebt_writer *writer, const struct pebt_record *record,
		      struct pebt_error *err);

/* A data chunk of another trace, whose objects have the same paths and anchors as the writer's. */
struct copied_chunk {
	const struct column_reader *columns;
	struct cursor encoded_summary;
	uint64_t samples;
	struct amount amount;
	uint32_t recording;
	const u32_array *objects; /* the writer's numbers, by row */
};

/*
 * Writes it with no encoding. The watcher does not see it: the caller must show it its locations.
 */
int writer_put_chunk(struct pebt_writer *writer, const struct copied_chunk *chunk,
		     struct pebt_error *err);

/* NULL if there is none. */
const struct location_watcher *writer_watcher(const struct pebt_writer *writer);

/* Writes out all that has been added, so that it survives a crash. */
int writer_flush(struct pebt_writer *writer, struct pebt_error *err);

/*
 * Call when no more records are expected. The watcher has then seen them all, but the last chunk
 * may not be written yet. It frees most of the writer's memory.
 */
int writer_end_records(struct pebt_writer *writer, struct pebt_error *err);

/* The watcher sees each batch as it is closed. NULL ends the watching. */
void writer_watch(struct pebt_writer *writer, const struct location_watcher *watcher);

/* As pebt_writer_add_object(), but equal objects stay apart if their variants differ. */
int writer_add_variant(struct pebt_writer *writer, const struct pebt_object *object,
		       uint64_t variant, struct pebt_error *err);

/* Objects are numbered from 1 to the count. The result lives until another is added. */
uint32_t writer_object_count(const struct pebt_writer *writer);
const struct pebt_object *writer_object(const struct pebt_writer *writer, uint32_t object);

/* For an object whose build-id came to be known after it was added. */
int writer_set_build_id(struct pebt_writer *writer, uint32_t object, struct pebt_bytes build_id,
			struct pebt_error *err);

int writer_add_contents(struct pebt_writer *writer, uint32_t object,
			const struct contents *contents, struct pebt_error *err);

/* Lets the caller change the output's permissions. */
struct output *writer_output(struct pebt_writer *writer);

struct amount writer_amount(const struct pebt_writer *writer);
uint64_t writer_bytes_written(const struct pebt_writer *writer);

#endif
