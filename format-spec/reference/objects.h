/* SPDX-License-Identifier: MIT */
/* "Object chunks", and all that the trace says about each object. */
#ifndef REFERENCE_OBJECTS_H
#define REFERENCE_OBJECTS_H

#include "columns.h"

/* How one chunk, of either type, names an object. */
struct object_name {
	uint64_t id;
	const char *path;
	const char *anchor; /* NULL for none */
	struct bytes build_id;
};

/* All zeros is an empty set. */
struct objects {
	struct arena arena;
	struct map by_id;
	struct object *first, *last; /* in order of first appearance */
};

struct bytes build_id_read(struct cursor *cursor);

/* Copies what it keeps of @name. */
struct object *objects_add(struct objects *objects, const struct object_name *name);

/* The payload must live as long as @objects. */
void objects_read_chunk(struct objects *objects, const struct chunk *chunk);
void objects_print(const struct objects *objects);

#endif
