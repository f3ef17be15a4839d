/* SPDX-License-Identifier: MIT */
/* The recordings and objects met so far in one or more traces. A zeroed catalog is empty. */
#ifndef FORMAT_CATALOG_H
#define FORMAT_CATALOG_H

#include "base/key_table.h"
#include "format/recording_codec.h"
#include "model/contents.h"

struct catalog_object {
	struct pebt_object object;
	struct contents embedded;
};

struct catalog {
	ARRAY(const struct stored_recording *) recordings;
	struct key_table recording_ids;
	ARRAY(struct catalog_object *) objects;
	struct key_table object_ids;
	uint32_t traces; /* each trace has its own object ids */
	struct arena arena;
};

/* Gives the recording's number, from 0. The latest revision is kept. */
int catalog_add_recording(struct catalog *catalog, const struct stored_recording *decoded,
			  struct cursor encoded, struct pebt_error *err);

/* Gives the object's number, from 1, or 0 when memory runs out. */
uint32_t catalog_add_object(struct catalog *catalog, uint32_t trace, uint32_t id,
			    const struct pebt_object *object);

/* What the traces carry of an object, unsorted. */
static inline struct contents *catalog_contents(const struct catalog *catalog, uint32_t number)
{
	return &catalog->objects.items[number - 1]->embedded;
}

static inline const struct pebt_recording *catalog_recording(const struct catalog *catalog,
							     uint32_t number)
{
	return &catalog->recordings.items[number]->recording;
}

static inline const struct pebt_object *catalog_object(const struct catalog *catalog,
						       uint32_t number)
{
	return &catalog->objects.items[number - 1]->object;
}

void catalog_free(struct catalog *catalog);

#endif
