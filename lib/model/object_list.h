/* SPDX-License-Identifier: MIT */
/*
 * Tells objects apart, and numbers them. A build-id decides whether two are the same. Without one,
 * they must have the same path and the same object_variant().
 */
#ifndef MODEL_OBJECT_LIST_H
#define MODEL_OBJECT_LIST_H

#include <pebt/recording.h>

#include "base/buffer.h"
#include "base/string_table.h"
#include "model/mappings.h"

/* Numbers distinct objects 1, 2, 3, ... and keeps a copy of each. Zeroed, it is empty. */
struct object_list {
	ARRAY(struct pebt_object) objects;
	struct string_table identities;
	struct buffer scratch;
	struct arena arena;
};

struct build_id_text {
	char text[2 * PEBT_MAX_BUILD_ID + 1];
};

/* Gives its number, or 0 when memory runs out. `variant` tells apart files with no build-id. */
uint32_t object_list_add(struct object_list *list, const struct pebt_object *object,
			 uint64_t variant);
void object_list_free(struct object_list *list);

/* Copies all that an object points to. Check the arena afterwards. */
struct pebt_object object_copy(const struct pebt_object *object, struct arena *arena);

/* In hexadecimal. */
struct build_id_text build_id_text(struct pebt_bytes build_id);

/* Ignores trailing zeros, with which perf pads short build-ids. */
bool build_ids_match(struct pebt_bytes a, struct pebt_bytes b);

/* perf pads a short build-id with zeros. */
static inline struct pebt_bytes build_id_without_padding(struct pebt_bytes id)
{
	while (id.size > 1 && !id.data[id.size - 1])
		id.size--;
	return id;
}

/*
 * Tells apart objects that have one path and no build-id. Anonymous code is identified by its pid,
 * which means nothing outside its own trace. So `owner` must differ from trace to trace.
 */
static inline uint64_t object_variant(const struct pebt_object *object, uint64_t file_hash,
				      uint64_t owner)
{
	if (object->anchor && object_is_anonymous(object) && !path_is_system_calls(object->path))
		return owner;
	return object->build_id.size ? 0 : file_hash;
}

#endif
