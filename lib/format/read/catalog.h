/* SPDX-License-Identifier: MIT */
/* The recordings and objects met so far in one or more traces. A zeroed catalog is empty. */
#ifndef FORMAT_READ_CATALOG_H
#define FORMAT_READ_CATALOG_H

#include "base/key_table.h"
#include "format/columns/object_codec.h"
#include "format/read/batch.h"
#include "model/object_list.h"
#include "model/provenance.h"

/* A trace number for a scratch trace whose object ids are the catalog's own numbers. */
#define OWN_TRACE UINT32_MAX

struct catalog_object {
	struct pebt_object object;
	struct contents embedded;
	uint32_t trace; /* the last trace that added to `embedded` */
	uint32_t twin;  /* the earlier object that was given its contents, or 0 */
	bool has_repeats;
};

struct catalog_recording {
	struct stored_recording *stored;
	uint32_t first_trace, last_trace; /* the latter only if it has parts */
	uint64_t last_time, file_time;    /* as provenance_add() takes them */
	bool is_imported, has_parts;
	uint64_t samples_read, samples_cut; /* in its first trace; together, all that it ever had */
	uint64_t least_selection, greatest_selection; /* of its parts' cuts, or 0 */
};

struct catalog {
	ARRAY(struct catalog_recording) recordings;
	struct key_table recording_ids;
	uint32_t flags_met;   /* the flags of all recordings added since the caller cleared this */
	uint64_t file_time;   /* the caller sets this for each trace */
	bool is_importing;    /* and this: the trace is being made from another kind of file */
	bool omits_arguments; /* set it before reading, to keep only the program of each command */
	bool has_parts;       /* some recording is in more than one trace */
	bool has_unredacted;  /* some revision of some recording is not marked as redacted */

	/*
	 * Each trace has its own ids for objects. Objects with the same path and build-id are
	 * shared.
	 */
	ARRAY(struct catalog_object *) objects;
	struct key_table object_ids;
	u32_array id_numbers;
	struct object_list shared;
	u32_array shared_numbers; /* by row: also of the objects that have only a file's hash */
	uint32_t pooled;          /* so many objects have been seen by catalog_pool_contents() */

	struct arena arena;
	uint64_t additions;                     /* of objects, recordings and their revisions */
	uint64_t bytes_read, bytes_of_contents; /* `bytes_read` limits the catalog's memory */
};

/* Gives the recording's number, from 0. The latest revision is kept. */
int catalog_add_recording(struct catalog *catalog, uint32_t trace,
			  const struct stored_recording *decoded, struct cursor encoded,
			  struct pebt_error *err);

/* Adds a batch's recording and objects, and gives the batch their catalog numbers. */
int catalog_add_batch(struct catalog *catalog, uint32_t trace, struct batch *batch,
		      struct pebt_error *err);

/* Call for each data chunk, even one that is skipped. */
void catalog_add_summary(struct catalog *catalog, uint32_t trace, const struct summary *summary);

struct provenance catalog_provenance(const struct catalog *catalog);

/* Takes over the chunk's contents. */
int catalog_add_contents(struct catalog *catalog, uint32_t trace, struct object_chunk *chunk,
			 struct pebt_error *err);

/*
 * Moves the embedded contents when two objects turn out to be the same. False when
 * memory runs out.
 */
bool catalog_move_contents(struct catalog *catalog, uint32_t from, uint32_t to);

/*
 * Call after each trace. An object with no build-id stays its trace's own, but gives its contents
 * to the first with the same path and file hash, so that many traces of one program cost no more
 * than one.
 */
bool catalog_pool_contents(struct catalog *catalog);

/* Frees the duplicates where several traces embed the same contents. False when memory runs out. */
bool catalog_drop_repeats(struct catalog *catalog);

/* Returns 0 for an object that is not in the catalog. */
uint32_t catalog_find_object(const struct catalog *catalog, uint32_t trace, uint32_t id);

/* Returns NULL for a recording that is not in the catalog. */
const struct pebt_recording *catalog_find_recording(const struct catalog *catalog,
						    const uint8_t *id);

/* What the traces carry of an object, unsorted. Objects are numbered from 1. */
static inline struct contents *catalog_contents(const struct catalog *catalog, uint32_t number)
{
	return &catalog->objects.items[number - 1]->embedded;
}

static inline const struct pebt_recording *catalog_recording(const struct catalog *catalog,
							     uint32_t number)
{
	return &catalog->recordings.items[number].stored->recording;
}

static inline const struct pebt_object *catalog_object(const struct catalog *catalog,
						       uint32_t number)
{
	return &catalog->objects.items[number - 1]->object;
}

void catalog_free(struct catalog *catalog);

#endif
