/* SPDX-License-Identifier: MIT */
/* The recordings and objects met so far in one or more traces. A zeroed catalog is empty. */
#ifndef FORMAT_READ_CATALOG_H
#define FORMAT_READ_CATALOG_H

#include "base/key_table.h"
#include "format/columns/object_codec.h"
#include "format/read/batch.h"
#include "model/object_list.h"
#include "model/provenance.h"

/* For a trace that was written with the catalog's own numbers for its object ids. */
#define OWN_TRACE UINT32_MAX

struct catalog_object {
	struct pebt_object object;
	struct contents embedded;
	uint32_t trace; /* the last that added to them */
	bool has_repeats;
};

struct catalog_recording {
	struct stored_recording *stored;
	uint32_t first_trace;
	uint64_t last_time, file_time; /* as provenance_add() takes them */
};

struct catalog {
	ARRAY(struct catalog_recording) recordings;
	struct key_table recording_ids;
	uint32_t flags_met;  /* in any description, since its user last cleared this */
	uint64_t file_time;  /* its user sets this to that of each trace */
	bool has_parts;      /* some recording is in more than one trace */
	bool has_unredacted; /* some description of some recording lacks that flag */

	/* Traces have their own ids for objects, but share those with one path and build-id. */
	ARRAY(struct catalog_object *) objects;
	struct key_table object_ids;
	u32_array id_numbers;
	struct object_list shared;
	u32_array shared_numbers;

	struct arena arena;
	uint64_t bytes_read, bytes_of_contents; /* the first sets a limit to all that it holds */
};

/* Gives the recording's number, from 0. The latest revision is kept. */
int catalog_add_recording(struct catalog *catalog, uint32_t trace,
			  const struct stored_recording *decoded, struct cursor encoded,
			  struct pebt_error *err);

/* Adds its recording and its objects, and gives the batch their numbers. */
int catalog_add_batch(struct catalog *catalog, uint32_t trace, struct batch *batch,
		      struct pebt_error *err);

/* For each data chunk, also one that is passed over. */
void catalog_add_summary(struct catalog *catalog, const struct summary *summary);

struct provenance catalog_provenance(const struct catalog *catalog);

/* Takes over the chunk's contents. */
int catalog_add_contents(struct catalog *catalog, uint32_t trace, struct object_chunk *chunk,
			 struct pebt_error *err);

/* For two objects that turn out to be one. False when memory runs out. */
bool catalog_move_contents(struct catalog *catalog, uint32_t from, uint32_t to);

/* Frees what several traces have each said of one object. False when memory runs out. */
bool catalog_drop_repeats(struct catalog *catalog);

/* Gives 0 for an object that it has not met. */
uint32_t catalog_find_object(const struct catalog *catalog, uint32_t trace, uint32_t id);

/* NULL for one that it has not met. */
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
