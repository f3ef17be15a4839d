/* SPDX-License-Identifier: MIT */
/*
 * Rules for when two recorded objects are the same. A build-id decides. Without one, they must have
 * the same path and the same object_variant().
 */
#ifndef MODEL_SAME_OBJECT_H
#define MODEL_SAME_OBJECT_H

#include <pebt/recording.h>

#include "model/mappings.h"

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
	if (object->anchor && object_is_anonymous(object))
		return owner;
	return object->build_id.size ? 0 : file_hash;
}

#endif
